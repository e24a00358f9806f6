import { fromBase64, hex, IntegrityError, utf8 } from "./bytes.js";
import { KEY_NAME } from "./key.js";

/**
 * @import { Bytes } from "./bytes.js"
 * @import { VerifierKey } from "./key.js"
 */

/**
 * One state of one log.
 * @typedef {object} Checkpoint
 * @property {string} origin
 * @property {bigint} size
 * @property {Bytes} root
 * @property {string} signer the label of a trusted key that signed it
 */

const MAX_NOTE_CHARACTERS = 128 * 1024;
const MAX_SIGNATURES = 100;

/**
 * Reads a C2SP checkpoint. One signature by a trusted key that is named after the log is enough,
 * and unknown keys are ignored; a bad signature by a trusted key fails.
 * @param {string} note
 * @param {VerifierKey[]} trusted
 * @returns {Promise<Checkpoint>}
 */
export async function verifyCheckpoint(note, trusted) {
  if (note.length > MAX_NOTE_CHARACTERS) {
    throw new IntegrityError(`the checkpoint is over ${MAX_NOTE_CHARACTERS} bytes long`);
  }
  const split = note.lastIndexOf("\n\n");
  if (split < 0 || !note.endsWith("\n") || [...note].some((c) => c < " " && c !== "\n")) {
    throw new IntegrityError("the checkpoint is not a signed note");
  }
  const text = note.slice(0, split + 1);
  const signers = await signersOf(text, linesOf(note.slice(split + 2)), trusted);
  // Lines after the third are extensions, which other logs may have.
  const lines = linesOf(text);
  const [origin = "", size = "", encodedRoot = ""] = lines;
  if (lines.length < 3 || lines.includes("") || !/^(0|[1-9]\d{0,17})$/.test(size)) {
    throw new IntegrityError("the signed note is not a checkpoint");
  }
  const root = fromBase64(encodedRoot, "the checkpoint's root");
  if (root.length !== 32) {
    throw new IntegrityError("a checkpoint needs a size of 0 or more and a 32-byte root");
  }
  const signer = signers.find((key) => key.name === origin);
  if (!signer) {
    throw new IntegrityError("the checkpoint's origin is not the name of its signing key");
  }
  return { origin, size: BigInt(size), root, signer: signer.label };
}

/** @param {string} text empty, or ending in a line break */
function linesOf(text) {
  return text.split("\n").slice(0, -1);
}

/**
 * @param {string} text
 * @param {string[]} lines the signatures
 * @param {VerifierKey[]} trusted
 */
async function signersOf(text, lines, trusted) {
  if (lines.length > MAX_SIGNATURES) {
    throw new IntegrityError(`the checkpoint has over ${MAX_SIGNATURES} signatures`);
  }
  const signers = [];
  for (const line of lines) {
    const [, name = "", encoded = ""] = /^— ([^ ]*) ([^ ]*)$/.exec(line) ?? [];
    const bytes = fromBase64(KEY_NAME.test(name) ? encoded : "", "a signature");
    if (bytes.length <= 4) {
      throw new IntegrityError("the checkpoint has a malformed signature line");
    }
    const label = `${name}+${hex(bytes.slice(0, 4))}`;
    for (const key of trusted.filter((other) => other.label === label)) {
      if (!(await key.verifies(utf8(text), bytes.slice(4)))) {
        throw new IntegrityError(`the checkpoint's signature by ${label} is invalid`);
      }
      signers.push(key);
    }
  }
  if (signers.length === 0) {
    throw new IntegrityError("the checkpoint is not signed by a trusted key");
  }
  return signers;
}
