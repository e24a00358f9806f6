import { fill, h, sentence } from "../shared/dom.js";
import { get } from "./api.js";
import { live } from "./live.js";
import { actions, card, heading, muted, stack, table } from "./parts.js";
import { day, deadline, progress, stageBadge } from "./stages.js";

/** @import { Account, Erasure } from "./api.js" */

/** @typedef {{ erasures: Erasure[], next?: number }} ErasurePage */

const PAGE_SIZE = 25;

export function erasuresPage() {
  return [
    heading(
      "Erasures",
      "A request is due one month after it was received. Lethe keeps no names here: to find a person's erasure, look them up.",
    ),
    card("Not yet final", list("open", "Nothing is waiting. Every erasure is final.")),
    card("All erasures", list("all", "Nobody has been erased yet.")),
  ];
}

/**
 * @param {Account} _account
 * @param {number} index
 */
export function erasurePage(_account, index = 0) {
  return [
    heading(`Erasure ${index}`, "The number is its place in the log."),
    card("Progress", progress(index)),
  ];
}

/**
 * @param {"open" | "all"} state
 * @param {string} empty what to say if there are none
 */
function list(state, empty) {
  const box = stack();

  /** @param {number[]} cursors of each page after the first, up to the one to show */
  function show(cursors) {
    const cursor = cursors.length > 0 ? `&cursor=${cursors.at(-1)}` : "";
    const draw = (/** @type {ErasurePage} */ { erasures, next }) => [
      erasures.length > 0
        ? rows(erasures, state === "open")
        : muted(cursor || next !== undefined ? "There are none on this page." : empty),
      actions(
        cursor && h("button", { onclick: () => show(cursors.slice(0, -1)) }, "Previous page"),
        next !== undefined && h("button", { onclick: () => show([...cursors, next]) }, "Next page"),
      ),
    ];
    const load = () => get(`erasures?state=${state}&limit=${PAGE_SIZE}${cursor}`);
    return fill(box, live(load, draw));
  }
  return show([]);
}

/**
 * @param {Erasure[]} erasures
 * @param {boolean} open
 */
function rows(erasures, open) {
  return table(
    ["Erasure", "Stage", "Received", "Due", open ? "Waiting for" : "Memories"],
    erasures.map((erasure) => [
      h(
        "a",
        { href: `#/erasure/${erasure.erasure}` },
        `No. ${erasure.erasure}`,
        erasure.scope && " (in part)",
      ),
      stageBadge(erasure),
      day(erasure.receivedAt),
      deadline(erasure),
      open
        ? erasure.blockedBy && sentence(erasure.blockedBy)
        : erasure.memories.toLocaleString("en"),
    ]),
  );
}
