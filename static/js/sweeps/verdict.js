// What a sweep's points say so far, in a sentence.
import { h } from "../ui/dom.js";
import { plural, quantities } from "../ui/format.js";
import { isActive } from "../ui/jobs.js";
import { shortened } from "../ui/text.js";
import { figureText, settingText } from "./grid.js";

export function verdict(sweep, { figure, tied, sizing }, settings) {
  if (sizing) return withAnswerInBold(sizing, sweep, settings);
  const label = shortened(figure.label, 72);
  if (tied) {
    const value = h("strong", figureText(figure, settings[0].mean));
    const none = h("strong", "no difference");
    return ["These settings make ", none, ` to ${label}: `, value, "."];
  }
  const best = settings.find((setting) => setting.best);
  if (!best) {
    if (isActive(sweep)) return "No setting has finished on every seed yet.";
    if (!sweep.counts.done) return "No point has finished, so there is nothing to compare.";
    return `No setting has a value for ${label} on every seed. Try another figure.`;
  }
  const complete = sweep.counts.done + sweep.counts.failed === sweep.points;
  const rivals = settings.filter((setting) => setting.rival).length;
  return [
    `The best setting${complete ? "" : " so far"} is `,
    h("strong", settingText(sweep.axes, best)),
    Object.keys(best.totals).length > 0 && ` (${quantities(best.totals)})`,
    `, with ${label} at `,
    h("strong", figureText(figure, best.mean)),
    ".",
    rivals > 0 && ` It is not clearly better than ${plural(rivals, "other")}.`,
    /^(roles|frameworks)\./.test(figure.name) && " To see who pays, change “For” below.",
  ];
}

function withAnswerInBold({ answer }, sweep, settings) {
  const least = settings.find((setting) => setting.best);
  const start = least ? answer.lastIndexOf(` is ${sweep.axes.find(isVaried)?.field ?? ""}`) : -1;
  if (start < 0) return answer;
  return [answer.slice(0, start), " is ", h("strong", answer.slice(start + 4, -1)), "."];
}

const isVaried = (axis) => axis.values.length > 1;
