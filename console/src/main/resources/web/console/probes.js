// The inversion tests that the job runs and logs, before an erasure and after it.

import { counted, h, notice, when } from "../shared/dom.js";
import { send } from "./api.js";
import { changed } from "./live.js";
import { entryLink, muted, task } from "./parts.js";

/** @import { Person, Probe, Probes } from "./api.js" */

/** @type {Map<string | undefined, string>} */
const CAUSES = new Map([
  ["no-vector", "None of this person's memories has a vector."],
  ["wrong-size", "Their vector was made by another model than the one that is tested."],
  ["wrong-model", "Their vector was made by another model than the one that is tested."],
  ["no-model", "The job has no embedding model."],
  ["model-failed", "The model failed."],
  ["restricted", "Reading this person's memories is restricted."],
  ["failed", "The database, the vault or the export store failed."],
  ["shed", "Too many tests were waiting."],
  ["timed-out", "It took too long."],
]);

/** @param {Probes} probes */
export function probeResults({ waiting, before, after, notRun }) {
  return [
    before && notice("wait", "Logged before the erasure", exposure(before), ...source(before)),
    after && aftermath(after),
    notRun &&
      notice(
        "plain",
        "The last logged test did not run",
        CAUSES.get(notRun.cause) ?? notRun.cause,
        ...source(notRun),
      ),
    waiting > 0 && muted(`Waiting for the result of ${counted(waiting, "test")}…`),
  ];
}

/**
 * @param {Person} person
 * @param {HTMLElement} output
 */
export function probeButton(person, output) {
  const onclick = task(output, "The test was not started", async () => {
    await send({ type: "probe", ...person });
    changed();
    return [];
  });
  return h("button", { onclick }, "Log a test");
}

/** @param {Probe} probe */
function exposure({ score, control }) {
  return `Text was rebuilt from a vector to a similarity of ${score?.toFixed(1)} of 1. With nothing to find, the same search reaches ${control?.toFixed(1)}.`;
}

/** @param {Probe} probe */
function aftermath(probe) {
  const { outcome, stage, ciphertexts = 0, keys = 0 } = probe;
  const title = "Logged after the erasure";
  if (outcome === "recovered") {
    const alarm = "A key of this person's still opened. Tell whoever runs Lethe at once.";
    return notice("bad", title, alarm, ...source(probe));
  }
  if (outcome === "nothing-found") {
    const little =
      "It found no copy to try. A test before the erasure would have kept one, as a backup does.";
    return notice("plain", title, little, ...source(probe));
  }
  const copies = counted(ciphertexts, "encrypted copy", "encrypted copies");
  const tried =
    stage === "final"
      ? `Nothing opened. It tried ${copies}, and ${counted(keys, "key")} as a backup would have kept.`
      : `Nothing opened. It tried ${copies}; the keys in backups are tried once the erasure is final.`;
  return notice("good", title, tried, ...source(probe));
}

/** @param {Probe} probe */
function source({ entry, at }) {
  return [h("br", {}), h("small", {}, when(at), " · ", entryLink(entry))];
}
