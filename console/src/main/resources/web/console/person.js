import { counted, facts, fill, h, notice, quoted } from "../shared/dom.js";
import { getBytes, may, post } from "./api.js";
import { eraseButton } from "./erase.js";
import { footprint } from "./footprint.js";
import { inversionCard } from "./inversion.js";
import { live } from "./live.js";
import { memoriesCard } from "./memories.js";
import {
  actions,
  badge,
  card,
  download,
  entryLink,
  heading,
  muted,
  personFields,
  stack,
  task,
} from "./parts.js";
import { day, progress } from "./stages.js";

/** @import { Account, Hold, Person, Standing } from "./api.js" */

const HELD_THROUGH = {
  subject: "",
  alias: ", on another of their ids",
  "co-subject": ", on someone who shares a memory",
};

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
  let memories = memoriesCard(person);
  /** @type {Standing | undefined} */
  let last;
  /** @type {HTMLElement | undefined} */
  let stages;
  /** @type {HTMLElement | undefined} */
  let part;

  /** @param {Standing} standing */
  function draw(standing) {
    const { erasure, partial, state, stage, stores } = standing;
    // Text leaves the screen as soon as any of it may be gone, but not when more is written.
    const lost = last?.state !== state || standing.memories < last.memories;
    if (lost) {
      memories = memoriesCard(person);
    }
    if (!stages?.isConnected || erasure !== last?.erasure) {
      const followed = erasure !== undefined && may(account, "erase", "audit");
      stages = followed ? progress(erasure, person) : undefined;
    }
    if (!part?.isConnected || partial?.erasure !== last?.partial?.erasure) {
      const followed = partial !== undefined && may(account, "erase", "audit");
      part = followed ? progress(partial.erasure, person) : undefined;
    }
    last = standing;
    return [
      summary(account, person, standing),
      h(
        "div",
        { className: "columns" },
        stages &&
          card(state === "erased" || stage === "deferred" ? "Erasure" : "Earlier erasure", stages),
        part && card("Latest partial erasure", part),
        may(account, "read") && state === "active" && standing.memories > 0 && memories,
        inversion(standing, lost),
        stores.length > 0 && card("Other stores", footprint(stores)),
      ),
    ];
  }
  return live(() => post("subjects/status", person), draw);
}

/**
 * @param {Account} account
 * @param {Person} person
 * @param {Standing} standing
 */
function summary(account, person, standing) {
  const { state, memories, shared, aliases, aliasIds, holds, restriction } = standing;
  const erased = state === "erased";
  const output = stack();
  const list = (/** @type {HTMLElement[]} */ items) => h("ul", { className: "bare" }, ...items);
  return h(
    "section",
    { className: "card", ariaLabel: "Person" },
    actions(
      h("h2", {}, quoted(person.subject.trim())),
      erased && badge("good", "Erased"),
      restriction && badge("wait", "Reading restricted"),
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
      [
        "Held now",
        counted(memories, "memory", "memories") + (erased ? ", and new ones are refused" : ""),
      ],
      ["Shared", shared !== undefined && `${shared} of them, with other people`],
      [
        "Also known as",
        aliasIds?.length
          ? list(aliasIds.map((id) => h("li", {}, quoted(id))))
          : aliases !== undefined && counted(aliases, "other id"),
      ],
      ["Legal holds", holds && list(holds.map(order))],
      ["Restriction", restriction && list([order(restriction)])],
    ]),
    actions(
      !erased && may(account, "erase") && eraseButton(account, person, output),
      !erased && may(account, "export") && exportButton(person, output),
      !erased && !may(account, "erase") && muted("Erasing needs a token with the role erase."),
    ),
    output,
  );
}

/** @param {Hold} hold */
function order({ basis, at, through, entry }) {
  const whom = HELD_THROUGH[through ?? "subject"];
  return h("li", {}, quoted(basis), ", since ", day(at), whom, " (", entryLink(entry), ")");
}

/**
 * @param {Person} person
 * @param {HTMLElement} output
 */
function exportButton(person, output) {
  const onclick = task(output, "Nothing was exported", async () => {
    download("lethe-export.json", await getBytes("subjects/export", person));
    return [
      muted("The export is in your downloads, and noted in the log. No erasure reaches that file."),
    ];
  });
  return h("button", { onclick }, "Export their data");
}
