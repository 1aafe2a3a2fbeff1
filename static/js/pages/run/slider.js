// The one round slider of a run. The round lives in the URL; this shows it and tells the tabs.
import { api } from "../../ui/api.js";
import { reportFailure } from "../../ui/dialog.js";
import { h, svg } from "../../ui/dom.js";
import { clock, number } from "../../ui/format.js";
import { url } from "../../ui/url.js";

// Moves closer together than this are one gesture, and one step of Back.
const GESTURE_MS = 1200;
const MOST_PLAY_STEPS = 200;
const ICONS = {
  play: "M4 2.5v9l7.5-4.5z",
  pause: "M3.5 2.5h2.5v9H3.5zM8 2.5h2.5v9H8z",
  previous: "M9 2.5 4.5 7 9 11.5l1-1L6.5 7 10 3.5z",
  next: "M5 2.5 9.5 7 5 11.5l-1-1L7.5 7 4 3.5z",
};

function iconButton(style, icon, label, onclick) {
  const drawing = svg(
    "svg",
    { width: 14, height: 14, "aria-hidden": true },
    svg("path", { d: icon, fill: "currentColor" }),
  );
  return h(
    `button.button.small.${style}`,
    { type: "button", "aria-label": label, title: label, onclick },
    drawing,
  );
}

export class RoundSlider {
  #listeners = new Set();
  #lastMove = 0;
  #playing = null;
  #time = null;
  #expected = null;
  #timeChanges = new EventTarget();

  constructor({ id, rounds, opening_round: opening }) {
    Object.assign(this, { rounds, opening });
    const bounds = { min: 1, max: rounds, step: 1 };
    const byHand = (event) => this.#moveByHand(event.target.valueAsNumber);
    this.range = h("input", { type: "range", "aria-label": "Round", ...bounds, oninput: byHand });
    const style = { "--digits": String(rounds).length };
    this.field = h("input", {
      type: "number",
      "aria-label": "Go to round",
      ...bounds,
      style,
      onchange: byHand,
    });
    this.clock = h("span.clock.num", { title: "Simulated time" });
    this.playButton = iconButton("primary", ICONS.play, "Play", () => this.#togglePlay());
    this.element = h(
      ".slider",
      { role: "group", "aria-label": "Round slider" },
      iconButton("quiet", ICONS.previous, "Previous round", () => this.#moveByHand(this.round - 1)),
      this.playButton,
      iconButton("quiet", ICONS.next, "Next round", () => this.#moveByHand(this.round + 1)),
      this.range,
      h("label", "Round ", this.field, ` of ${number(rounds)}`),
      this.clock,
    );
    document.addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("popstate", () => this.#setPlaying(null));
    this.listen((round) => this.#showTime(id, round), new AbortController().signal);
    url.watch(["round"], () => this.#show());
    this.#show();
  }

  get round() {
    return this.#clamp(url.number("round", this.opening));
  }

  /** The round that playing will show next, or null. */
  get nextRound() {
    const step = Math.ceil(this.rounds / MOST_PLAY_STEPS);
    return this.#playing && this.round < this.rounds ? this.#clamp(this.round + step) : null;
  }

  /** A tab's `reply` will have the `time` of this round, which saves asking for it. */
  expectTime(round, reply) {
    this.#expected = { round, reply: reply.catch(() => null) };
  }

  /** A listener that returns a promise is not called again until it settles, and skips ahead. */
  listen(action, signal) {
    if (signal.aborted) return;
    const listener = { action, busy: null };
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** Gives `action` the time of the slider's round, now if it is known and after each move. */
  listenForTime(action, signal) {
    this.#timeChanges.addEventListener("change", () => action(this.#time), { signal });
    if (this.#time != null) action(this.#time);
  }

  async #showTime(run, round) {
    const known = this.#expected?.round === round && (await this.#expected.reply);
    this.#time = (known || (await api.get(`runs/${run}/moment/`, { round }))).time;
    this.clock.textContent = clock(this.#time);
    this.range.ariaValueText = `Round ${round}, at ${this.clock.textContent}`;
    this.#timeChanges.dispatchEvent(new Event("change"));
  }

  #clamp(round) {
    return Math.min(this.rounds, Math.max(1, Math.round(round)));
  }

  #show() {
    const { round } = this;
    this.range.value = this.field.value = round;
    this.range.style.setProperty("--along", `${(100 * (round - 1)) / (this.rounds - 1 || 1)}%`);
    this.range.ariaValueText = `Round ${round}`;
    for (const listener of this.#listeners) listener.busy ??= this.#tell(listener);
  }

  async #tell(listener) {
    // Yields first: the same change may close the listener's tab.
    await null;
    try {
      for (let told; told !== this.round && this.#listeners.has(listener);) {
        told = this.round;
        await listener.action(told);
      }
    } catch (error) {
      this.#setPlaying(null);
      reportFailure(error);
    }
    listener.busy = null;
  }

  #move(round) {
    const replace = Date.now() - this.#lastMove < GESTURE_MS;
    url.set({ round: this.#clamp(round) }, { replace, unhurried: Boolean(this.nextRound) });
    this.#lastMove = Date.now();
  }

  #moveByHand(round) {
    this.#setPlaying(null);
    if (Number.isFinite(round)) this.#move(round);
    this.field.value = this.round;
  }

  #onKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
    const free = !event.target.closest(
      "input, select, textarea, dialog, canvas, svg, [tabindex='0']",
    );
    if (!direction || taken || !free) return;
    event.preventDefault();
    this.#moveByHand(this.round + direction * (event.shiftKey ? 10 : 1));
  }

  #setPlaying(token) {
    this.#playing = token;
    this.playButton.ariaLabel = this.playButton.title = token ? "Pause" : "Play";
    this.playButton.querySelector("path").setAttribute("d", token ? ICONS.pause : ICONS.play);
  }

  async #togglePlay() {
    if (this.#playing) return this.#setPlaying(null);
    const token = Symbol();
    const pause = Math.min(1000, Math.max(70, 10000 / this.rounds));
    this.#setPlaying(token);
    let next = this.nextRound ?? 1;
    while (this.#playing === token) {
      this.#move(next);
      if (this.round === this.rounds) return this.#setPlaying(null);
      const drawn = [...this.#listeners].map((listener) => listener.busy);
      await Promise.all([...drawn, new Promise((resolve) => setTimeout(resolve, pause))]);
      next = this.nextRound ?? this.rounds;
    }
  }
}
