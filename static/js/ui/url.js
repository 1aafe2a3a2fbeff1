// A page's state lives in its query string, so that a link, a reload and Back all restore it.

const changes = new EventTarget();
// Browsers refuse more than a few history writes a second, which a dragged slider would pass.
const REPLACE_EVERY_MS = 350;
// Each write costs a browser about as much as painting a frame.
const UNHURRIED_MS = 1000;
let params = new URLSearchParams(location.search);
let replaceTimer = null;
// Nothing tells a page that its user stopped it from leaving, so it waits only this long.
const LEAVING_MS = 8000;
let leftAt = -Infinity;

addEventListener("popstate", () => {
  clearTimeout(replaceTimer);
  replaceTimer = null;
  params = new URLSearchParams(location.search);
  changes.dispatchEvent(new Event("change"));
});

// A click may leave the page before a delayed write, and Back would then lose that change.
addEventListener("click", () => replaceTimer && writeAddress(), { capture: true });

function changed(values) {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(values)) {
    if (value == null || value === "") next.delete(name);
    else next.set(name, value);
  }
  return next;
}

const address = (query) => location.pathname + (query.size ? `?${query}` : "");
const writeAddress = () => history.replaceState(null, "", address(params));

function replaceSoon(unhurried) {
  if (replaceTimer) return;
  if (!unhurried) writeAddress();
  replaceTimer = setTimeout(() => {
    replaceTimer = null;
    writeAddress();
  }, unhurried ? UNHURRIED_MS : REPLACE_EVERY_MS);
}

export const url = {
  get: (name) => params.get(name),

  number(name, fallback = null) {
    const value = Number.parseFloat(params.get(name));
    return Number.isFinite(value) ? value : fallback;
  },

  href: (values = {}) => address(changed(values)),

  /** Goes to another page. Until that arrives, buttons and forms ignore a second click. */
  open(page, { replace = false } = {}) {
    leftAt = performance.now();
    if (replace) location.replace(page);
    else location.assign(page);
  },

  get leaving() {
    return performance.now() - leftAt < LEAVING_MS;
  },

  /** Null or "" removes a name. With `replace`, Back skips the state being left. */
  set(values, { replace = false, unhurried = false } = {}) {
    const next = changed(values);
    if (String(next) === String(params)) return;
    if (!replace) {
      if (replaceTimer) writeAddress();
      history.pushState(null, "", address(next));
    }
    params = next;
    if (replace) replaceSoon(unhurried);
    changes.dispatchEvent(new Event("change"));
  },

  /** Calls `listener` whenever one of `names` changes, by `set` or by Back. */
  watch(names, listener, signal) {
    const read = () => JSON.stringify(names.map(url.get));
    let seen = read();
    const check = () => {
      if (read() === seen) return;
      seen = read();
      listener();
    };
    changes.addEventListener("change", check, { signal });
  },
};
