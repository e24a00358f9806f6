// The preview of an erasure, and the only way from the console to carry one out.

import { counted, fill, h, notice, quoted } from "../shared/dom.js";
import { ApiError, post, send } from "./api.js";
import { footprint } from "./footprint.js";
import { changed } from "./live.js";
import { actions, field, input, muted, stack, task } from "./parts.js";

/** @import { Account, Person, Standing } from "./api.js" */

/** The grounds for an erasure that come with Lethe, most usual first. */
const GROUNDS = new Map([
  ["gdpr-17", "GDPR, Article 17"],
  ["ccpa", "California Consumer Privacy Act"],
  ["dpdp-12", "India's DPDP Act, section 12"],
  ["retention", "The retention period has ended"],
]);

/**
 * @param {Account} account
 * @param {Person} person
 * @param {HTMLElement} output
 */
export function eraseButton(account, person, output) {
  const onclick = task(output, "There is no preview", async () => {
    fill(output, muted("Counting…"));
    confirmErasure(account, person, await post("erasures/preview", person));
    return [];
  });
  return h("button", { className: "primary", onclick }, "Preview the erasure");
}

/** @param {Standing} preview */
function consequences({ memories, shared, aliases, holds }) {
  const reach = [
    shared !== undefined &&
      ` ${shared} of them ${shared === 1 ? "is" : "are"} shared, and the other people lose ${shared === 1 ? "it" : "them"} too.`,
    aliases !== undefined && ` It also covers ${counted(aliases, "linked id")}.`,
  ];
  const count = counted(memories, "memory", "memories");
  if (holds) {
    const later = `The request will be logged, and wait. Once every hold is released, it destroys ${count} without asking again.`;
    return notice("wait", "A legal hold defers this erasure", later, ...reach);
  }
  if (memories === 0) {
    const doubt = "It may be mistyped. Erasing it still refuses all future memories under it.";
    return notice("wait", "No memories are held under this id", doubt, ...reach);
  }
  const lasting =
    " This cannot be undone, not even from a backup. New memories about this person will be refused.";
  return notice("wait", `${count} will be destroyed`, ...reach, lasting);
}

/** @param {string[]} bases */
function basisChoice(bases) {
  const usual = [...GROUNDS.keys()].filter((basis) => bases.includes(basis));
  const options = [...new Set([...usual, ...bases])].map((value) =>
    h("option", { value }, GROUNDS.get(value) ?? value),
  );
  return h("select", {}, ...options);
}

/**
 * @param {Account} account
 * @param {Person} person
 * @param {Standing} preview
 */
function confirmErasure(account, person, preview) {
  // Sweden writes dates as a date field wants them.
  const today = new Date().toLocaleDateString("sv");
  const received = input({ type: "date", required: true, value: today, max: today });
  const basis = basisChoice(account.bases);
  // One id for this request, so that pressing again after a lost answer erases once.
  const id = `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
  const output = stack();
  const dialog = h("dialog", { ariaLabel: "Preview of the erasure" });
  dialog.onclose = () => dialog.remove();

  const onsubmit = task(output, "The erasure is not confirmed", async () => {
    fill(output, muted("Erasing…"));
    const time = received.value === today ? undefined : Date.parse(`${received.value}T00:00`);
    try {
      await send({ type: "erase", ...person, id, basis: basis.value, time });
    } catch (error) {
      const unknown = error instanceof ApiError && (error.status === 0 || error.status >= 500);
      throw unknown
        ? new Error(`${error.message}. It may still be carried out, and it is safe to try again`)
        : error;
    }
    dialog.close();
    changed();
    return [];
  });

  fill(
    dialog,
    h(
      "form",
      { className: "stack", onsubmit },
      h("h2", {}, "Erase ", quoted(person.subject.trim()), "?"),
      person.tenant && muted("In the tenant ", quoted(person.tenant), "."),
      consequences(preview),
      preview.stores.length > 0 && footprint(preview.stores),
      field("Legal basis", basis),
      field("Request received on", received),
      muted("The log keeps only the basis, the dates and a pseudonym."),
      output,
      actions(
        h("button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Cancel"),
        h("button", { className: "danger" }, preview.holds ? "Log the request" : "Erase for good"),
      ),
    ),
  );
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  // Focusing Cancel has scrolled past the consequences, on a small screen.
  dialog.scrollTop = 0;
}
