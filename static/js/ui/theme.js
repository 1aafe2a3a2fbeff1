// Light or dark: the system's choice, unless the user has made their own.

const themeChanges = new EventTarget();
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemDark.matches;
}

export function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  // Choosing the system's theme goes back to following the system.
  if ((theme === "dark") === systemDark.matches) localStorage.removeItem("theme");
  else localStorage.theme = theme;
  announceTheme();
}

export function onThemeChange(listener, signal) {
  themeChanges.addEventListener("change", () => listener(), { signal });
}

function announceTheme() {
  themeChanges.dispatchEvent(new Event("change"));
}
systemDark.addEventListener("change", announceTheme);
