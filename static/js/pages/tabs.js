// Tabs that are links. Each is a module with `mount(root, view)`, imported when first opened.
import { fill, h } from "../ui/dom.js";
import { load } from "../ui/states.js";
import { url } from "../ui/url.js";

/** A link within the page: a plain click changes the state, and any other opens a new page. */
export function stateLink(selector, values, ...children) {
  const link = h(selector, { href: url.href(values) }, children);
  const refresh = () => (link.href = url.href(values));
  link.addEventListener("pointerdown", refresh);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return refresh();
    event.preventDefault();
    return url.set(values);
  });
  return link;
}

export function chosenTab(tabs) {
  return Object.hasOwn(tabs, url.get("tab")) ? url.get("tab") : Object.keys(tabs)[0];
}

/**
 * `tabs` maps names to {title, module}. `viewFor(signal)` is what a tab is mounted with. `reset` is
 * the state that a change of tab sets, for what one tab's choice must not decide in another.
 */
export function showTabs(holder, { label, tabs, viewFor, beside, reset }) {
  const names = Object.keys(tabs);
  const links = names.map((tab) => stateLink("a", { tab, ...reset }, tabs[tab].title));
  const panel = h(".tab-panel");
  fill(holder, h(".tab-bar", h("nav.tabs", { "aria-label": label }, links), beside), panel);

  function open() {
    const name = chosenTab(tabs);
    links.forEach((link, index) => (link.ariaCurrent = names[index] === name ? "page" : null));
    panel.dataset.tab = name;
    scrollTo({ top: Math.min(scrollY, holder.offsetTop) });
    load(panel, async (signal) => {
      const { mount } = await tabs[name].module();
      signal.throwIfAborted();
      const root = h(".stack");
      // The loading state stays until the tab has put something in its root.
      const waiting = panel.firstChild;
      panel.prepend(root);
      await mount(root, viewFor(signal));
      waiting.remove();
    });
  }
  url.watch(["tab"], open);
  open();
}
