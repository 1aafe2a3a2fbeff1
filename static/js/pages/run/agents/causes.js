// Colours the agents by what keeps one job off each, which the Why tab's question answers.
import { swatch } from "../../../analyses/causes.js";
import { inquire } from "../../../analyses/inquiry.js";
import { api } from "../../../ui/api.js";
import { clipped, select } from "../../../ui/controls.js";
import { fill, h } from "../../../ui/dom.js";
import { url } from "../../../ui/url.js";
import { stateLink } from "../../tabs.js";

/** @import {Colouring} from "./types.js" */

const MOST_CHOICES = 200;

/**
 * Shows progress in `element`, and then the choice of framework with the answer for it.
 * @param {HTMLElement} element
 * @param {any} view
 * @param {AbortSignal} signal
 * @returns {Promise<{explanation: number, colouring: Colouring}>}
 */
export async function askForCauses(element, view, signal) {
  const { run, round } = view;
  const framework = url.get("framework") ?? undefined;
  const job = (framework && url.number("cause_job")) ?? undefined;
  const label = `Repeating the run up to round ${round}`;
  const [explanation, waiting] = await Promise.all([
    inquire(element, run, { round, framework, job }, { label, signal }),
    api.get(`runs/${run.id}/waiting/`, { round, page_size: MOST_CHOICES }, { signal }),
  ]);
  const names = waiting.results.map((/** @type {any} */ row) => row.framework);
  /** @param {string} chosen */
  const choose = (chosen) => url.set({ framework: chosen, cause_job: null });
  const choices = [...new Set([explanation.framework, ...names])];
  const why = { tab: "why", framework: explanation.framework, why_job: job ?? null };
  fill(
    element,
    h("label.check", "For", select(choices, explanation.framework, choose)),
    h("p.note", explanation.result.sentence, " ", stateLink("a", why, "See why")),
  );
  const { causes } = explanation;
  /** @param {string} cause */
  function colourOf(cause) {
    const probe = document.body.appendChild(swatch(cause, causes));
    const colour = getComputedStyle(probe).backgroundColor;
    probe.remove();
    return colour;
  }
  /** @param {string} cause */
  const chip = (cause) =>
    h(
      "span.role-chip",
      { title: causes[cause].meaning },
      swatch(cause, causes),
      clipped(causes[cause].label),
    );
  return { explanation: explanation.id, colouring: { by: "cause", colourOf, chip } };
}
