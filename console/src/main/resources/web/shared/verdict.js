// What a certificate proves, in the words of both the verifier and the printed page.

import { counted, facts, h, notice, quoted, when } from "./dom.js";

/** @import { Copy, Verdict } from "../proof/certificate.js" */

export const SCOPES = {
  all: "All of the person's memories",
  purposes: "Only the memories kept for certain purposes, and only in Lethe",
  memory: "Only a single memory, and only in Lethe",
};

const INPUT_STATES = {
  destroyed: "Destroyed: its keys are gone.",
  "no longer served": "No longer served. Some was sent unencrypted, and may remain on disks.",
};

const COPY_STATES = {
  shredded: "shredded, so its backups are unreadable too",
  deleted: "deleted, but its own backups may still hold the data",
  "not covered": "not covered: nothing was erased there",
};

/** @param {Verdict} verdict */
export function headline({ type, finality }) {
  if (type === "deferral") {
    return notice(
      "wait",
      "Not erased: the request is deferred",
      "A legal hold applied, so nothing was destroyed. This proves only that the request was recorded.",
    );
  }
  if (type === "erase-part") {
    const backups = finality
      ? "No key that opens those memories in Lethe or its backups exists any more."
      : "Lethe no longer reads those memories, but old backups can be opened until it is final.";
    return notice(
      "plain",
      finality ? "Some memories erased, and final" : "Some memories erased, not yet final",
      `This is not an erasure of the whole person, and reaches no copy outside Lethe. ${backups}`,
    );
  }
  const gaps = finality?.stores.some((copy) => copy.state === "not covered");
  const state = finality
    ? `No key that opens Lethe's copies or their backups exists any more.${gaps ? " Some other stores were not covered; see below." : ""}`
    : "The key is deleted, and every read fails. Old backups can still be opened until it is final.";
  const what = type === "destroy" ? "Everyone erased" : "Erased";
  return finality
    ? notice(gaps ? "wait" : "good", `${what}, and final${gaps ? " within Lethe" : ""}`, state)
    : notice("wait", `${what}, not yet final`, state);
}

/** @param {Verdict} verdict */
export function findings(verdict) {
  const { type, checkpoint, finality, memories, holds } = verdict;
  const deferred = type === "deferral";
  return facts([
    ["Person", personOf(verdict)],
    [deferred ? "Asked to erase" : "Covers", type !== "destroy" && SCOPES[verdict.scope ?? "all"]],
    ["Destroyed", memories !== undefined && destroyed(memories)],
    ["Held by", holds?.map((index) => `log entry ${index}`).join(", ")],
    ["Legal basis", verdict.basis && quoted(verdict.basis)],
    ["Request received", verdict.receivedAt && when(verdict.receivedAt)],
    [deferred ? "Deferred" : "Key deleted", when(verdict.committedAt)],
    ["Final", finality && when(finality.at)],
    ["Root key destroyed", finality && h("code", {}, finality.destroyedRoot)],
    ["Input in Kafka", finality && INPUT_STATES[finality.input]],
    ["Other stores", finality && copies(finality.stores)],
    ["Log entry", `${verdict.index}, in a log of ${counted(checkpoint.size, "entry", "entries")}`],
    ["Signed by", h("code", {}, checkpoint.signer)],
  ]);
}

/** @param {bigint | number} memories */
export function destroyed(memories) {
  return Number(memories) === 0
    ? "Nothing: no memories were held"
    : counted(memories, "memory", "memories");
}

/** @param {Verdict} verdict */
function personOf({ type, subject }) {
  if (type === "destroy") {
    return "Everyone in this installation";
  }
  return subject === undefined ? "Not checked: no id was given" : h("b", {}, quoted(subject));
}

/** @param {Copy[]} stores */
function copies(stores) {
  const items = stores.map(({ store, state, count }) =>
    h(
      "li",
      {},
      h("b", {}, quoted(store)),
      count !== undefined && ` (${counted(count, "record")})`,
      `: ${COPY_STATES[state]}`,
    ),
  );
  return items.length === 0 ? "None was registered" : h("ul", { className: "bare" }, ...items);
}
