// Steps and an agent's contents come from repeating the run, which is too slow to do unasked for some.
import { number, seconds } from "../../ui/format.js";

const SLOW_RUN_SECONDS = 30;

/** @typedef {{started: string, finished: string}} TimedRun */

/** @param {TimedRun} run */
const secondsTaken = (run) => (Date.parse(run.finished) - Date.parse(run.started)) / 1000;

/** @param {TimedRun} run */
export const isSlowToRepeat = (run) => secondsTaken(run) > SLOW_RUN_SECONDS;

/**
 * @param {TimedRun} run
 * @param {number} round
 */
export const costOfRepeating = (run, round) =>
  `Finding them means repeating the run up to round ${number(round)}. The whole run took ${seconds(Math.round(secondsTaken(run)))}.`;
