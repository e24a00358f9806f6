import { h, quoted, when } from "../shared/dom.js";
import { post } from "./api.js";
import { actions, card, muted, stack, task } from "./parts.js";

/** @import { Person } from "./api.js" */

/**
 * @typedef {object} Memory
 * @property {string} [id]
 * @property {string} [text]
 * @property {string} [purpose]
 * @property {boolean} [shared]
 * @property {object} [metadata]
 * @property {string} time
 */

const PAGE_SIZE = 20;

/**
 * A person's memories, which are fetched only when asked for.
 * @param {Person} person
 */
export function memoriesCard(person) {
  const list = h("ul", { className: "bare rows" });
  const output = stack(muted("They are hidden, since you need not read them to erase them."));
  const more = h("button", {}, "Show the memories");
  /** @type {string | undefined} */
  let cursor;
  more.onclick = task(output, "The memories could not be read", async () => {
    /** @type {{ memories: Memory[], total: number, next?: string }} */
    const page = await post("memories/list", { ...person, limit: PAGE_SIZE, cursor });
    list.append(...page.memories.map(row));
    cursor = page.next;
    more.textContent = "Show more";
    buttons.hidden = cursor === undefined;
    return [muted(`${list.children.length} of ${page.total} shown, oldest first.`)];
  });
  const buttons = actions(more);
  return card("Memories", list, output, buttons);
}

/** @param {Memory} memory */
function row({ id, text, purpose, shared, metadata, time }) {
  const details = [id, purpose, shared && "shared", metadata && JSON.stringify(metadata)].flatMap(
    (detail) => (detail ? [" · ", quoted(detail)] : []),
  );
  return h(
    "li",
    {},
    text === undefined ? muted("No text") : h("p", {}, quoted(text)),
    h("small", { className: "muted" }, when(time), ...details),
  );
}
