// The inversion attack, before and after an erasure.

import { counted, facts, fill, h, notice, quoted, sentence } from "../shared/dom.js";
import { ApiError, may, post } from "./api.js";
import { actions, card, muted, stack, task } from "./parts.js";
import { probeButton, probeResults } from "./probes.js";

/** @import { Account, Person, Standing } from "./api.js" */

/** @typedef {{ text?: string, recovered: string, cosine: number }} Inversion */

/**
 * Returns what draws the card for each standing of one person. Of an attack before the erasure it
 * keeps the figures, and never the text.
 * @param {Account} account
 * @param {Person} person
 */
export function inversionCard(account, person) {
  let before = "";

  async function attack() {
    /** @type {{ inversions: Inversion[] }} */
    const { inversions } = await post("memories/invert", person);
    if (inversions.length === 0) {
      return [muted("None of this person's vectors was made by the server's model.")];
    }
    const closest = Math.max(...inversions.map(({ cosine }) => cosine));
    const vectors = counted(inversions.length, "vector");
    before = `Text was rebuilt from ${vectors}, with a similarity of up to ${closest.toFixed(2)}.`;
    return [h("ul", { className: "bare rows" }, ...inversions.map(comparison))];
  }

  let output = stack();

  /**
   * @param {Standing} standing
   * @param {boolean} lost whether memories may have gone since the last time
   */
  return ({ state, memories, probes }, lost) => {
    // A new element, so that an attack that is still running has nowhere to show its text.
    output = lost ? stack() : output;
    const erased = state === "erased";
    const testable = erased || (state === "active" && memories > 0);
    if (!probes && !(testable && may(account, "read", "erase"))) {
      return null;
    }
    const onclick = task(output, "The attack could not be run", () => {
      fill(output, muted("Attacking. This takes some seconds for each vector…"));
      return attack().catch(refused);
    });
    const unlogged = stack();
    return card(
      "What the vectors give away",
      muted(
        "Agents also keep each memory as a vector of numbers, from which an attacker can rebuild its text. Try that here, or have Lethe run a test and log its score.",
      ),
      erased && before && notice("wait", "Before the erasure", before),
      output,
      ...(probes ? probeResults(probes) : []),
      unlogged,
      actions(
        testable && may(account, "read") && h("button", { onclick }, "Run the attack"),
        testable && may(account, "erase") && probeButton(person, unlogged),
      ),
    );
  };
}

/** @param {Inversion} inversion */
function comparison({ text, recovered, cosine }) {
  return h(
    "li",
    {},
    facts([
      ["Stored text", text && quoted(text)],
      ["From the vector", h("mark", {}, quoted(recovered))],
      ["Similarity", `${cosine.toFixed(2)} of 1`],
    ]),
  );
}

/** @param {unknown} error */
function refused(error) {
  const status = error instanceof ApiError && error.status;
  if (status === 410) {
    const why = "The server has no vector to attack: the key that opened them is deleted.";
    return [notice("good", "After the erasure", why)];
  }
  if (status === 501) {
    return [notice("plain", "The attack needs an embedding model", sentence(error))];
  }
  throw error;
}
