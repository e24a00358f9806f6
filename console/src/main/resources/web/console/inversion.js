// The inversion attack, before and after an erasure.

import { counted, facts, fill, h, notice, quoted } from "../shared/dom.js";
import { ApiError, may, post } from "./api.js";
import { actions, card, muted, stack, task } from "./parts.js";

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

  return (/** @type {Standing} */ { state, memories }) => {
    const erased = state === "erased";
    if (!may(account, "read") || !(erased || (state === "active" && memories > 0))) {
      return null;
    }
    const output = stack();
    const onclick = task(output, "The attack could not be run", () => {
      fill(output, muted("Attacking. This takes some seconds for each vector…"));
      return attack().catch(refused);
    });
    return card(
      "What the vectors give away",
      muted(
        "Agents store a memory as a vector of numbers too. An inversion attack rebuilds text from that vector alone.",
      ),
      erased && before && notice("wait", "Before the erasure", before),
      output,
      actions(
        h("button", { onclick }, erased && before ? "Run the attack again" : "Run the attack"),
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
    return [notice("plain", "This server has no embedding model", "The attack needs one.")];
  }
  throw error;
}
