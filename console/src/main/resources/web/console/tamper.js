// Lets someone forge a copy of a real entry, and runs the verifier's own checks on the forgery.

import { concat, IntegrityError, sha256, toBase64, utf8, webCrypto } from "../proof/bytes.js";
import { verifyCheckpoint } from "../proof/checkpoint.js";
import { rootOf, verifyInclusion } from "../proof/merkle.js";
import { facts, fill, h, notice, sentence } from "../shared/dom.js";
import { get } from "./api.js";
import { provenEntry } from "./log.js";
import { actions, badge, card, failure, field, heading, muted, stack } from "./parts.js";

/** @import { Account, Erasure } from "./api.js" */

/** @typedef {Awaited<ReturnType<typeof provenEntry>>} Original */

const DAY_MS = 24 * 60 * 60 * 1000;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/**
 * @param {Account} _account
 * @param {number} [index] by default the newest erasure, or else the log's first entry
 */
export function tamperPage(_account, index) {
  const bench = stack(muted("Loading…"));
  const newest = async () => {
    /** @type {{ erasures: Erasure[] }} */
    const { erasures } = await get("erasures?state=all&limit=1");
    return erasures.find(({ stage }) => stage !== "shredded")?.erasure ?? 0;
  };
  Promise.resolve(index ?? newest())
    .then(provenEntry)
    .then((original) => fill(bench, workbench(original)))
    .catch((error) => fill(bench, failure("There is no entry to copy", error)));
  return [
    heading(
      "Tamper test",
      "Try to change history. You work on a copy in this browser; the real log is not touched.",
    ),
    bench,
  ];
}

/** @param {Original} original */
function workbench(original) {
  const genuine = new TextDecoder().decode(original.inclusion.entry);
  const text = h("textarea", { rows: 10, spellcheck: false, value: genuine });
  const cover = h(
    "select",
    {},
    h("option", { value: "none" }, "Leave the head as it is"),
    h("option", { value: "rewrite" }, "Rewrite the head to match"),
    h("option", { value: "sign" }, "Rewrite it, and sign with a new key"),
  );
  const output = h("div", { className: "stack", role: "status" });
  let edits = 0;

  async function update() {
    const started = ++edits;
    const shown = await examine(original, text.value, cover.value).catch((error) => [
      failure("The copy could not be checked", error),
    ]);
    if (started === edits) {
      fill(output, ...shown);
    }
  }

  function backdate() {
    text.value = text.value.replace(TIME, (time) => {
      const earlier = new Date(Date.parse(time) - 30 * DAY_MS);
      return earlier.toJSON() ?? time;
    });
    void update();
  }

  function reset() {
    text.value = genuine;
    cover.value = "none";
    void update();
  }

  text.oninput = update;
  cover.onchange = update;
  void update();
  return h(
    "div",
    { className: "columns" },
    card(
      `A copy of entry ${original.inclusion.index}`,
      field("Change any character", text),
      actions(
        genuine.match(TIME) && h("button", { onclick: backdate }, "Backdate it by 30 days"),
        h("button", { onclick: reset }, "Start again"),
      ),
      field("Then cover your tracks", cover),
    ),
    card("What a verifier sees", output),
  );
}

/**
 * @param {Original} original
 * @param {string} text
 * @param {string} cover
 */
async function examine({ keys, note, checkpoint, inclusion }, text, cover) {
  const copy = { ...inclusion, entry: utf8(text) };
  const root = await rootOf(copy, checkpoint.size);
  const head = cover === "none" ? checkpoint : { ...checkpoint, root };
  const body = `${head.origin}\n${head.size}\n${toBase64(head.root)}\n`;
  const signatures =
    cover === "sign"
      ? await forgedSignature(head.origin, body)
      : note.slice(note.indexOf("\n\n") + 2);
  const unproved = await fault(verifyInclusion(copy, head));
  const unsigned = await fault(verifyCheckpoint(`${body}\n${signatures}`, keys));
  const caught = unproved ?? unsigned;
  return [
    caught
      ? notice("bad", "Caught", sentence(caught))
      : notice("good", "Accepted", "The copy is the entry that was signed."),
    outcome("The entry leads to the head's root hash", unproved),
    facts([
      ["From the entry", h("code", {}, toBase64(root))],
      ["In the head", h("code", {}, toBase64(head.root))],
    ]),
    outcome("The head is signed by the log's key", unsigned),
    muted(
      "Only the holder of the log's key could sign a changed head, and it would contradict every certificate and head that was handed out before.",
    ),
  ];
}

/**
 * @param {string} check
 * @param {IntegrityError} [failed]
 */
function outcome(check, failed) {
  return h("p", {}, failed ? badge("bad", "Fails") : badge("good", "Passes"), " ", check);
}

/** @param {Promise<unknown>} check */
async function fault(check) {
  try {
    await check;
  } catch (error) {
    if (error instanceof IntegrityError) {
      return error;
    }
    throw error;
  }
  return undefined;
}

/**
 * Returns a sound signature line, by a key of the right name that nobody trusts.
 * @param {string} name
 * @param {string} body
 */
async function forgedSignature(name, body) {
  const pair = /** @type {CryptoKeyPair} */ (
    await webCrypto().generateKey("Ed25519", false, ["sign"])
  );
  const material = new Uint8Array(await webCrypto().exportKey("raw", pair.publicKey));
  const id = (await sha256(utf8(`${name}\n`), [1], material)).slice(0, 4);
  const signature = new Uint8Array(await webCrypto().sign("Ed25519", pair.privateKey, utf8(body)));
  return `— ${name} ${toBase64(concat(id, signature))}\n`;
}
