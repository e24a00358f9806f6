import { counted, facts, fill, h, notice, quoted } from "../shared/dom.js";
import { may, post } from "./api.js";
import { eraseButton } from "./erase.js";
import { inversionCard } from "./inversion.js";
import { live } from "./live.js";
import { memoriesCard } from "./memories.js";
import { actions, badge, card, entryLinks, heading, muted, personFields, stack } from "./parts.js";
import { progress } from "./stages.js";

/**
 * @import { Child } from "../shared/dom.js"
 * @import { Account, Person, Standing } from "./api.js"
 */

/** @param {Account} account */
export function peoplePage(account) {
  const { fields, person } = personFields(account, "E-mail address or other id");
  const found = stack();
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const wanted = person();
    fill(found, wanted ? profile(account, wanted) : muted("Type an id first."));
  };
  const form = h(
    "form",
    { className: "card inline", role: "search", onsubmit },
    ...fields,
    h("button", { className: "primary" }, "Look up"),
  );
  return [
    heading("People", "Look a person up by the exact id that your agents know them by."),
    form,
    found,
  ];
}

/**
 * @param {Account} account
 * @param {Person} person
 */
function profile(account, person) {
  const inversion = inversionCard(account, person);
  /** @type {{ state: string, memories: number, cards: Child[] } | undefined} */
  let shown;
  return live(
    async () => {
      /** @type {Standing} */
      const { state, memories, shared, aliases, holds, erasure, stage } = await post(
        "subjects/status",
        person,
      );
      return { state, memories, shared, aliases, holds, erasure, deferred: stage === "deferred" };
    },
    (standing) => {
      const { erasure, memories, state, deferred } = standing;
      const followed = erasure !== undefined && may(account, "erase", "audit");
      const readable = may(account, "read") && state === "active" && memories > 0;
      const title = state === "erased" || deferred ? "Erasure" : "Earlier erasure";
      // Text leaves the screen as soon as any of it may be gone, but not when more is written.
      const kept =
        shown?.state === state && shown.memories > 0 && shown.memories <= memories
          ? shown.cards
          : undefined;
      const cards = kept ?? [readable && memoriesCard(person), inversion(standing)];
      shown = { state, memories, cards };
      return [
        summary(account, person, standing),
        h(
          "div",
          { className: "columns" },
          followed && card(title, progress(erasure, person)),
          ...cards,
        ),
      ];
    },
  );
}

/**
 * @param {Account} account
 * @param {Person} person
 * @param {Standing} standing
 */
function summary(account, person, standing) {
  const { state, memories, shared, aliases, holds } = standing;
  const erased = state === "erased";
  const name = h("h2", {}, quoted(person.subject.trim()));
  return h(
    "section",
    { className: "card", ariaLabel: "Person" },
    actions(
      name,
      erased && badge("good", "Erased"),
      state === "restricted" && badge("wait", "Reading restricted"),
      holds && badge("wait", "Legal hold"),
    ),
    state === "unknown" &&
      notice(
        "plain",
        "Nothing is held under this id",
        "Check its spelling. Letter case counts, except in e-mail addresses and UUIDs.",
      ),
    facts([
      ["Tenant", person.tenant && quoted(person.tenant)],
      ["Held now", counted(memories, "memory", "memories")],
      ["Shared", shared !== undefined && `${shared} of them, with other people`],
      ["Other ids", aliases !== undefined && `${aliases} linked to this one, and counted here`],
      ["Legal holds", holds && entryLinks(holds.map((hold) => hold.entry))],
      ["New memories", erased && "Refused"],
    ]),
    !erased &&
      (may(account, "erase")
        ? actions(eraseButton(account, person))
        : muted("Erasing needs a token with the role erase.")),
  );
}
