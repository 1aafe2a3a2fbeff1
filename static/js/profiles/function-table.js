// A table of functions that follows the selection to whichever page it is on.
import { api } from "../ui/api.js";
import { reportFailure } from "../ui/dialog.js";
import { table } from "../ui/table.js";

const PAGE_SIZE = 12;

export function functionTable({ id, params = {}, ...options }, state) {
  const source = `profiles/${id}/functions/`;
  const view = table({
    source,
    params,
    pageSize: PAGE_SIZE,
    urlKey: `${state.prefix}fns`,
    onSelect: (row) => state.select(row.key),
    selected: (row) => row.key === state.get("fn"),
    signal: state.signal,
    ...options,
  });

  async function followSelection() {
    const locate = state.get("fn");
    const found =
      locate &&
      (await api.get(source, { ...view.serverParams(), locate }, { signal: state.signal }));
    if (locate !== state.get("fn")) return;
    const page =
      found?.position == null ? view.query.page : Math.floor(found.position / PAGE_SIZE) + 1;
    await (page === view.query.page ? view.refresh() : view.change({ page }, { replace: true }));
  }

  state.watch(["fn"], () => followSelection().catch(reportFailure));
  view.element.classList.add("function-table");
  return view.element;
}
