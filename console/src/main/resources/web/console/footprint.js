// A person's data in other stores, and what an erasure does to each.

import { counted, h, quoted, sentence } from "../shared/dom.js";
import { badge, muted } from "./parts.js";

/** @import { Place } from "./api.js" */

const FATES = {
  deleted: "An erasure deletes what is there, but not that store's backups.",
  shredded: "Its copies are encrypted under the person's key, and die with it.",
  "not covered": "Lethe cannot reach it. Erase the person there yourself.",
};

/** @param {Place[]} places */
export function footprint(places) {
  return h("ul", { className: "bare rows" }, ...places.map(row));
}

/** @param {Place} place */
function row({ store, onErasure, recorded, count, failure }) {
  const known =
    count === undefined
      ? recorded > 0 && `${counted(recorded, "copy", "copies")} reported`
      : `${counted(count, "record")} found`;
  return h(
    "li",
    {},
    h("b", {}, quoted(store)),
    " ",
    known && badge("plain", known),
    " ",
    failure && badge("bad", "No answer"),
    onErasure === "not covered" && badge("wait", "Not covered"),
    muted(
      failure
        ? `${sentence(failure)} The erasure is not final until it confirms.`
        : FATES[onErasure],
    ),
  );
}
