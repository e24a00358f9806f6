import { IntegrityError, toBase64 } from "../proof/bytes.js";
import { inclusionOf } from "../proof/certificate.js";
import { verifyCheckpoint } from "../proof/checkpoint.js";
import { Fields } from "../proof/fields.js";
import { parseKeys } from "../proof/key.js";
import { verifyInclusion } from "../proof/merkle.js";
import { counted, facts, h, notice, sentence, when } from "../shared/dom.js";
import { get, getBytes } from "./api.js";
import { describe } from "./entries.js";
import { live } from "./live.js";
import {
  actions,
  card,
  download,
  failure,
  field,
  heading,
  input,
  muted,
  stack,
  task,
} from "./parts.js";

/**
 * @import { Account, Head } from "./api.js"
 * @import { Decoded } from "./entries.js"
 */

/** @typedef {{ index: number, entry: string, decoded: Decoded }} Listed */

const PAGE_SIZE = 20;

/**
 * @param {Account} _account
 * @param {number} [newest] the entry to start from; by default the log's last
 */
export function logPage(_account, newest) {
  return [
    heading(
      "Log",
      "Every write, refusal and erasure is an entry. People appear only as pseudonyms, and no entry can be changed once it is signed.",
    ),
    newest === undefined &&
      card(
        "Signed head",
        live(() => get("log"), signedHead),
      ),
    entriesCard(newest),
  ];
}

/**
 * @param {Account} _account
 * @param {number} index
 */
export function entryPage(_account, index = 0) {
  return [heading(`Log entry ${index}`, "With the entries before it."), entriesCard(index, index)];
}

/**
 * @param {number} [newest]
 * @param {number} [opened]
 */
function entriesCard(newest, opened) {
  const entries = stack();
  const index = input({ type: "number", min: "0", required: true });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = `#/entry/${index.valueAsNumber}`;
  };
  // The entries are read once: a list that moved with a busy log could not be read.
  const load = task(entries, "The entries could not be loaded", () => entryList(newest, opened));
  const refresh = h("button", { type: "button", onclick: load }, "Refresh");
  refresh.click();
  const go = [field("Go to entry number", index), h("button", {}, "Go"), refresh];
  return card("Entries", h("form", { className: "inline", onsubmit }, ...go), entries);
}

/**
 * Fetches an entry with its proof, and checks both in this browser against the server's keys.
 * @param {number} index
 */
export async function provenEntry(index) {
  const answer = Fields.parse("the proof", await getBytes(`log/inclusion?index=${index}`));
  /** @type {Head} */
  const head = await get("log");
  const keys = await parseKeys(head.keys.join("\n"));
  const note = answer.text("checkpoint");
  const checkpoint = await verifyCheckpoint(note, keys);
  const inclusion = inclusionOf(answer);
  await verifyInclusion(inclusion, checkpoint);
  return { keys, note, checkpoint, inclusion };
}

/** @param {Head} head */
async function signedHead({ checkpoint: note, keys }) {
  const keyFile = `${keys.join("\n")}\n`;
  const checked = await parseKeys(keyFile)
    .then((trusted) => verifyCheckpoint(note, trusted))
    .then(({ origin, size, root }) => [
      notice("good", "The signature is valid", "This browser checked it against the key below."),
      facts([
        ["Log", h("code", {}, origin)],
        ["Entries", size.toLocaleString("en")],
        ["Root hash", h("code", {}, toBase64(root))],
        ["Verifier key", h("code", {}, keys.join("\n"))],
      ]),
    ])
    .catch((error) => [
      error instanceof IntegrityError
        ? failure("The signature is not valid", error)
        : notice("wait", "The signature could not be checked", sentence(error)),
    ]);
  return [
    ...checked,
    muted(
      "Publish the key, for example in your privacy notice: people need it to check a certificate.",
    ),
    actions(
      h("button", { onclick: () => download("log.vkey", keyFile) }, "Download the key"),
      h("button", { onclick: () => download("checkpoint", note) }, "Download the signed head"),
    ),
  ];
}

/**
 * @param {number} [newest]
 * @param {number} [opened]
 */
async function entryList(newest, opened) {
  const range =
    newest === undefined
      ? `limit=${PAGE_SIZE}`
      : `from=${Math.max(0, newest + 1 - PAGE_SIZE)}&limit=${Math.min(PAGE_SIZE, newest + 1)}`;
  /** @type {{ size: number, entries: Listed[] }} */
  const { size, entries } = await get(`log/entries?${range}`);
  const [first, last] = [entries.at(0)?.index, entries.at(-1)?.index];
  if (first === undefined || last === undefined || (newest ?? 0) >= size) {
    return [muted(`The log has ${counted(size, "entry", "entries")}, numbered from 0.`)];
  }
  const link = (/** @type {number} */ to, /** @type {string} */ text) =>
    h("a", { className: "button", href: `#/log/${to}` }, text);
  return [
    h("ul", { className: "bare rows" }, ...entries.toReversed().map((item) => row(item, opened))),
    actions(
      last < size - 1 && link(Math.min(size - 1, last + PAGE_SIZE), "Newer"),
      first > 0 && link(first - 1, "Older"),
    ),
  ];
}

/**
 * @param {Listed} listed
 * @param {number} [opened]
 */
function row({ index, entry, decoded }, opened) {
  const output = stack();
  const onclick = task(output, "This entry is not proved", async () => {
    const { inclusion, checkpoint } = await provenEntry(index);
    if (toBase64(inclusion.entry) !== entry) {
      throw new Error("the proof is for another entry than the one shown");
    }
    const hashes = counted(inclusion.proof.length, "hash", "hashes");
    const head = `the signed head of ${counted(checkpoint.size, "entry", "entries")}`;
    return [
      notice("good", "This entry is in the signed log", `Its proof of ${hashes} leads to ${head}.`),
    ];
  });
  const time = decoded.committedAt ?? decoded.at ?? decoded.sentMs;
  const summary = h(
    "summary",
    {},
    h("span", { className: "muted" }, String(index)),
    h("span", {}, describe(decoded)),
    time !== undefined && h("small", { className: "muted" }, when(time)),
  );
  const body = stack(
    h("pre", {}, JSON.stringify(decoded, null, 2)),
    actions(
      h("button", { onclick }, "Check its proof"),
      h("a", { className: "button", href: `#/tamper/${index}` }, "Tamper with a copy"),
    ),
    output,
  );
  return h("li", {}, h("details", { className: "entry", open: index === opened }, summary, body));
}
