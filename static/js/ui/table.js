// A paged, sortable, searchable table, over rows in the browser or a list route on the server.
import { api, apiUrl, isAbort } from "./api.js";
import { searchBox } from "./controls.js";
import { fill, h } from "./dom.js";
import { downloadButton, downloadCsv } from "./download.js";
import { number } from "./format.js";
import { pager } from "./pager.js";
import { matching } from "./rows.js";
import { failedState, loadingState } from "./states.js";
import { url } from "./url.js";

/** A phone leaves out the minor columns, so that the others fit. */
const cellTag = (tag, numeric, minor) => tag + (numeric ? ".num" : "") + (minor ? ".minor" : "");

export function table(options) {
  const view = new Table(options);
  view.refresh();
  return view;
}

/**
 * A table that is wider than its card cuts its names shorter. If that is not enough it takes the
 * focus, so that the keyboard can scroll it.
 */
function keepWithin(scroller) {
  const overflows = () => scroller.scrollWidth > scroller.clientWidth;
  function fit() {
    scroller.classList.remove("tight");
    scroller.classList.toggle("tight", overflows());
    if (overflows()) scroller.tabIndex = 0;
    else scroller.removeAttribute("tabindex");
  }
  // An observer may not resize what it observes, so the fitting waits for the next frame.
  const sizes = new ResizeObserver(() => requestAnimationFrame(fit));
  sizes.observe(scroller);
  sizes.observe(scroller.firstChild);
}

class Table {
  constructor(options) {
    this.options = { pageSize: 15, search: true, empty: "Nothing here yet.", ...options };
    this.query = this.readQuery();
    this.head = h(
      "tr",
      this.options.columns.map((column) => this.heading(column)),
    );
    this.body = h("tbody");
    this.status = h("div", options.source && loadingState());
    const oninput = (search) => this.change({ search }, { replace: true });
    this.search = searchBox({ label: `Search ${options.label.toLowerCase()}`, oninput });
    this.tools = h(".toolbar", { hidden: !options.tools }, this.search, options.tools);
    const grid = h("table.data", { "aria-label": options.label }, h("thead", this.head), this.body);
    this.scroller = h(".table-scroll", { hidden: true }, grid);
    keepWithin(this.scroller);
    const save = downloadButton(options.label, () => this.download());
    this.pager = pager((page) => this.change({ page }), save);
    this.element = h(".table", this.tools, this.scroller, this.status, this.pager.element);
    if (options.urlKey) {
      const names = ["search", "sort", "page"].map((name) => this.urlName(name));
      url.watch(names, () => this.refresh(this.readQuery()), options.signal);
    }
  }

  setRows(rows) {
    this.options.rows = rows;
    return this.refresh();
  }

  setParams(params) {
    this.options.params = params;
    return this.refresh();
  }

  async refresh(query = this.query) {
    this.query = query;
    const request = (this.request = Symbol());
    this.element.ariaBusy = "true";
    try {
      const page = this.options.source ? await this.fetchPage() : this.localPage();
      if (request === this.request) this.show(page);
    } catch (error) {
      if (request !== this.request || isAbort(error)) return;
      // The list has shrunk since this page's address was made.
      if (error.status === 404 && query.page > 1) await this.refresh({ ...query, page: 1 });
      else
        fill(
          this.status,
          failedState(error, () => this.refresh()),
        ).hidden = false;
    }
    if (request === this.request) this.element.ariaBusy = null;
  }

  urlName(name) {
    return `${this.options.urlKey}_${name}`;
  }

  readQuery() {
    const read = (name) => (this.options.urlKey ? url.get(this.urlName(name)) : null);
    const page = Math.max(1, Number.parseInt(read("page")) || 1);
    return { search: read("search") ?? "", sort: read("sort") ?? this.options.sort ?? "", page };
  }

  change(values, history) {
    const query = { ...this.query, page: 1, ...values };
    if (!this.options.urlKey) return this.refresh(query);
    const state = {
      [this.urlName("search")]: query.search,
      [this.urlName("sort")]: query.sort === this.options.sort ? null : query.sort,
      [this.urlName("page")]: query.page > 1 ? query.page : null,
    };
    return url.set(state, history);
  }

  serverParams() {
    return { ...this.options.params, search: this.query.search, ordering: this.query.sort };
  }

  fetchPage() {
    const { source, pageSize, signal } = this.options;
    const params = { ...this.serverParams(), page: this.query.page, page_size: pageSize };
    return api.get(source, params, { signal });
  }

  matchingRows() {
    const keys = this.options.columns.map(({ key }) => key);
    return matching(this.options.rows ?? [], keys, this.query);
  }

  localPage() {
    const rows = this.matchingRows();
    const { pageSize } = this.options;
    this.query.page = Math.min(this.query.page, Math.ceil(rows.length / pageSize) || 1);
    const start = (this.query.page - 1) * pageSize;
    return { count: rows.length, results: rows.slice(start, start + pageSize) };
  }

  show(page) {
    const { search, sort } = this.query;
    const { columns, pageSize, empty } = this.options;
    const focused = [...this.body.children].indexOf(document.activeElement);
    fill(
      this.body,
      page.results.map((row) => this.row(row)),
    );
    this.body.children[focused]?.focus();
    columns.forEach(({ key }, index) => {
      this.head.children[index].ariaSort =
        { [key]: "ascending", [`-${key}`]: "descending" }[sort] ?? null;
    });
    if (document.activeElement !== this.search) this.search.value = search;
    if (search || page.count > Math.min(pageSize, 8)) this.tools.hidden = !this.options.search;
    this.scroller.hidden = !page.count;
    this.status.hidden = page.count > 0;
    fill(this.status, h(".state", search ? `Nothing matches “${search}”.` : empty));
    this.pager.show({ page: this.query.page, pageSize, count: page.count });
    this.options.onPage?.(page);
  }

  heading({ key, title, label = "Actions", numeric, minor, sortable = true, term }) {
    const [first, second] = numeric ? [`-${key}`, key] : [key, `-${key}`];
    const onclick = () => this.change({ sort: this.query.sort === first ? second : first });
    const props = { type: "button", "data-term": term };
    let content = title || h("span.visually-hidden", label);
    if (title && sortable) content = h("button.sort", { ...props, onclick }, title);
    else if (term) content = h("button.term", props, title);
    return h(cellTag("th", numeric, minor), { scope: "col" }, content);
  }

  row(row) {
    const { columns, onSelect, selected } = this.options;
    const cells = columns.map(({ key, numeric, minor, format }) => {
      const content = format ? format(row[key], row) : numeric ? number(row[key]) : row[key];
      return h(cellTag("td", numeric, minor), [content]);
    });
    const current = { "aria-current": selected?.(row) ? "true" : null };
    if (!onSelect) return h("tr", current, cells);
    const onclick = (event) => event.target.closest("a, button, input") || onSelect(row);
    const onkeydown = (event) => event.key === "Enter" && onclick(event);
    return h("tr.selectable", { ...current, tabindex: 0, onclick, onkeydown }, cells);
  }

  download() {
    const { source, label, columns } = this.options;
    if (source) {
      h("a", {
        href: apiUrl(source, { ...this.serverParams(), format: "csv" }),
        download: "",
      }).click();
      return;
    }
    const keys = columns.filter((column) => column.title).map((column) => column.key);
    downloadCsv(
      label,
      keys,
      this.matchingRows().map((row) => keys.map((key) => row[key])),
    );
  }
}
