// How far an erasure has come, in plain words.

import { counted, facts, h, notice, when } from "../shared/dom.js";
import { destroyed, SCOPES } from "../shared/verdict.js";
import { get } from "./api.js";
import { downloadButton, printLink } from "./certificate.js";
import { live } from "./live.js";
import { actions, badge, muted, stack } from "./parts.js";

/** @import { Erasure, Person } from "./api.js" */

const DAY_MS = 24 * 60 * 60 * 1000;
const WARNING_DAYS = 7;

const STEPS = [
  {
    stage: "shredded",
    title: "Key deleted",
    means: "The memories can no longer be read or searched.",
  },
  {
    stage: "anchored",
    title: "Signed into the log",
    means: "The erasure is on a record that cannot be changed, and has a certificate.",
  },
  {
    stage: "final",
    title: "Final",
    means: "Every key that could open an old copy or a backup is destroyed.",
  },
];

/** @param {Erasure} erasure */
export function stageBadge({ stage, blockedBy }) {
  const step = STEPS.find((other) => other.stage === stage);
  if (!step) {
    return blockedBy ? badge("wait", "Deferred") : badge("plain", "Deferred, then taken up");
  }
  return badge(stage === "final" ? "good" : "plain", step.title);
}

/** @param {string} time */
export function day(time) {
  return when(time, { dateStyle: "medium" });
}

/** @param {Erasure} erasure */
export function deadline({ due, blockedBy }) {
  const days = Math.ceil((Date.parse(due) - Date.now()) / DAY_MS);
  const warning =
    days <= 0 ? badge("bad", "Overdue") : badge("wait", `${counted(days, "day")} left`);
  return h("span", {}, day(due), " ", blockedBy && days <= WARNING_DAYS && warning);
}

/** @param {Erasure} erasure */
function steps({ stage, blockedBy }) {
  const next = STEPS.findIndex((step) => step.stage === stage) + 1;
  const items = STEPS.map((step, i) =>
    h(
      "li",
      { className: i < next ? "done" : "", ariaCurrent: i === next ? "step" : null },
      h("b", {}, step.title),
      h("span", { className: "muted" }, i < next ? " done" : " not yet"),
      muted(step.means),
      i === next && blockedBy && h("p", { className: "waiting" }, `Waiting for ${blockedBy}.`),
    ),
  );
  return h("ol", { className: "steps bare" }, ...items);
}

/** @param {Erasure} erasure */
function deferral({ blockedBy }) {
  return blockedBy
    ? notice(
        "wait",
        "Deferred: nothing is erased yet",
        "It runs by itself once every legal hold on the person is released.",
      )
    : notice(
        "plain",
        "This request was deferred",
        "Its holds have ended, and a later entry of the log carried it out.",
      );
}

/**
 * One erasure's stages as they arrive, and its certificate.
 * @param {number} index
 * @param {Person} [person] whose it is, if they have been looked up
 */
export function progress(index, person) {
  const output = stack();
  const certificate = actions(
    printLink(index, person),
    downloadButton(index, () => person, output),
  );
  const status = live(
    () => get(`erasures/${index}`),
    (/** @type {Erasure} */ erasure) => {
      certificate.hidden = erasure.stage === "shredded";
      return [
        erasure.stage === "deferred" ? deferral(erasure) : steps(erasure),
        facts([
          ["Covers", SCOPES[erasure.scope ?? "all"]],
          ["Destroyed", erasure.stage !== "deferred" && destroyed(erasure.memories)],
          ["Request received", day(erasure.receivedAt)],
          ["Answer due", deadline(erasure)],
        ]),
      ];
    },
  );
  certificate.hidden = true;
  status.ariaLive = "polite";
  return stack(status, certificate, output);
}
