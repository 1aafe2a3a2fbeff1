// Text typed in the editor and not saved yet. It outlives a reload, a crash and a lost server.
// Each tab writes a draft of its own, so that no tab can overwrite or discard another's.

/**
 * @typedef {object} Draft
 * @property {string | null} text Null if only the note was typed.
 * @property {string} note
 * @property {number} shown The revision whose page it was typed on; 0 for a file not stored yet.
 * @property {number} base The revision that it edits: `shown`, until it is merged with a later one.
 * @property {number} latest The newest revision that its writer knew of.
 * @typedef {Draft & {key: string, at: number}} StoredDraft
 */

export class Drafts {
  #prefix;
  #revision;
  #isLatest;
  /** @type {StoredDraft | null} */
  #held = null;
  #ownKey;
  #isStored = true;

  /**
   * @param {{id: number, created: string, revision: number, latest: number}} [scenario]
   *   Without one, these are the drafts of files that are not stored yet.
   */
  constructor(scenario) {
    // Another data folder served on the same port reuses ids, but not creation times.
    const subject = scenario ? `${scenario.id}:${scenario.created}` : "new";
    const { user } = document.body.dataset;
    this.#prefix = user ? `draft of ${JSON.stringify(user)}:${subject}` : `draft:${subject}`;
    this.#ownKey = `${this.#prefix}:${Date.now()}${Math.random()}`;
    this.#revision = scenario?.revision ?? 0;
    this.#isLatest = scenario?.revision === scenario?.latest;
    addEventListener("beforeunload", (event) => this.#isStored || event.preventDefault());
    // Another tab has taken this draft over, and it is still on screen here.
    addEventListener("storage", ({ key, newValue }) => {
      if (key === this.#held?.key && newValue === null) this.keep(this.#held);
    });
  }

  /** @returns {StoredDraft[]} This user's drafts of this scenario, newest first. */
  get all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    const drafts = keys.map((key) => {
      const draft = JSON.parse(localStorage.getItem(key) ?? "{}");
      // Version 0.1 kept only `text` and `base`.
      return { note: "", shown: draft.base, latest: draft.base, at: 0, ...draft, key };
    });
    return drafts.sort((one, other) => other.at - one.at);
  }

  /** @returns {StoredDraft | null} What the editor holds, or would open with. */
  get current() {
    if (this.#held) return this.#held;
    const { all } = this;
    const here = all.filter(({ shown }) => shown === this.#revision);
    const ofThisTab = all.find(({ key }) => key === sessionStorage.getItem(this.#prefix));
    // An edit of what was then the latest follows its tab to the revision that is the latest now.
    const follows = this.#isLatest && ofThisTab?.base === ofThisTab?.latest;
    if (ofThisTab && (follows || here.includes(ofThisTab))) return ofThisTab;
    return here[0] ?? null;
  }

  get others() {
    return this.all.filter(({ key, text }) => key !== this.#held?.key && text !== null);
  }

  get hasEdits() {
    return this.current?.text != null;
  }

  /** @param {StoredDraft | null} draft The one that is now on screen. The one before is kept. */
  hold(draft) {
    this.#held = draft;
    this.#ownKey = `${this.#prefix}:${Date.now()}${Math.random()}`;
    if (draft) sessionStorage.setItem(this.#prefix, draft.key);
  }

  /**
   * @param {Draft} draft
   * @returns {boolean} False if the browser has no room, so that leaving the page has to ask first.
   */
  keep(draft) {
    if (this.#held && this.#held.key !== this.#ownKey) localStorage.removeItem(this.#held.key);
    this.#held = { ...draft, key: this.#ownKey, at: Date.now() };
    try {
      localStorage.setItem(this.#ownKey, JSON.stringify(this.#held));
      sessionStorage.setItem(this.#prefix, this.#ownKey);
      this.#isStored = true;
    } catch {
      this.#isStored = false;
    }
    return this.#isStored;
  }

  /** @param {StoredDraft | null} [draft] */
  discard(draft = this.#held) {
    if (draft) localStorage.removeItem(draft.key);
    if (draft !== this.#held) return;
    this.#held = null;
    this.#isStored = true;
  }
}
