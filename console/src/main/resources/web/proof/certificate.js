import { hex, IntegrityError, utf8, webCrypto } from "./bytes.js";
import { verifyCheckpoint } from "./checkpoint.js";
import { Fields } from "./fields.js";
import { verifyInclusion } from "./merkle.js";
import { canonicalId } from "./subject.js";

/**
 * @import { Bytes } from "./bytes.js"
 * @import { Checkpoint } from "./checkpoint.js"
 * @import { VerifierKey } from "./key.js"
 * @import { Inclusion } from "./merkle.js"
 */

/**
 * What a certificate proves. Every value comes from the signed checkpoint or a proven entry.
 * @typedef {object} Verdict
 * @property {Checkpoint} checkpoint
 * @property {bigint} index
 * @property {"erase" | "erase-part" | "deferral" | "destroy"} type
 * @property {"deferred" | "anchored" | "final"} stage
 * @property {string} committedAt
 * @property {string} [subject] the canonical id that it was tied to
 * @property {string} [receivedAt]
 * @property {string} [basis]
 * @property {bigint} [memories]
 * @property {"all" | "purposes" | "memory"} [scope]
 * @property {bigint[]} [holds]
 * @property {Finality} [finality]
 */

/**
 * @typedef {object} Finality
 * @property {string} at
 * @property {bigint} rotation
 * @property {string} destroyedRoot
 * @property {"destroyed" | "no longer served"} input
 * @property {Copy[]} stores
 */

/** @typedef {{ store: string, state: "shredded" | "deleted" | "not covered", count?: bigint }} Copy */

export const MAX_CERTIFICATE_BYTES = 1 << 20;
const FORMAT = "lethe-certificate/1";
const PARTS = /** @type {const} */ (["purposes", "memory"]);

/** The certificate is genuine, but about somebody else. */
export class WrongSubject extends IntegrityError {}

/**
 * Returns what a certificate proves, or throws IntegrityError.
 * @param {Bytes} file
 * @param {VerifierKey[]} trusted
 * @param {string} [typedId] if given, the certificate must be this person's, or cover it as an alias
 * @returns {Promise<Verdict>}
 */
export async function verifyCertificate(file, trusted, typedId) {
  const subject = typedId === undefined ? undefined : canonicalId(typedId);
  const { salt, note, inclusions } = parseCertificate(file);
  const checkpoint = await verifyCheckpoint(note, trusted);
  const [first, second, ...more] = inclusions;
  if (!first || more.length > 0) {
    throw new IntegrityError("a certificate holds one erasure and at most one final entry");
  }
  const entry = await prove(first, checkpoint);
  const claim = claimOf(entry);
  if (second && claim.type === "deferral") {
    throw new IntegrityError("a deferral is never final");
  }
  const finality = second && finalityOf(await prove(second, checkpoint), second.index, first.index);
  // Last, so that WrongSubject is thrown only for a certificate that is otherwise sound.
  if (claim.type !== "destroy") {
    await checkSubject(entry, salt, subject);
  } else if (salt.length > 0 || subject !== undefined) {
    throw new (salt.length > 0 ? IntegrityError : WrongSubject)(
      "the certificate is for the erasure of everyone: no subject can be tied to it",
    );
  }
  const stage = claim.type === "deferral" ? "deferred" : finality ? "final" : "anchored";
  return { ...claim, checkpoint, index: first.index, stage, subject, finality };
}

/** @param {Bytes} file */
function parseCertificate(file) {
  if (file.length > MAX_CERTIFICATE_BYTES) {
    throw new IntegrityError(`the certificate is over ${MAX_CERTIFICATE_BYTES} bytes long`);
  }
  const fields = Fields.parse("the certificate", file);
  if (fields.text("format") !== FORMAT) {
    throw fields.invalid("format", FORMAT);
  }
  fields.allowOnly("format", "subjectSalt", "checkpoint", "entries");
  return {
    salt: fields.bytes("subjectSalt"),
    note: fields.text("checkpoint"),
    inclusions: fields.objects("entries").map((item) => {
      item.allowOnly("index", "entry", "proof");
      return inclusionOf(item);
    }),
  };
}

/**
 * @param {Fields} item
 * @returns {Inclusion}
 */
export function inclusionOf(item) {
  return { index: item.count("index"), entry: item.bytes("entry"), proof: item.bytesList("proof") };
}

/**
 * @param {Inclusion} inclusion
 * @param {Checkpoint} checkpoint
 */
async function prove(inclusion, checkpoint) {
  await verifyInclusion(inclusion, checkpoint);
  const entry = Fields.parse(`entry ${inclusion.index}`, inclusion.entry);
  if (entry.count("v") !== 1n) {
    throw new IntegrityError(
      `${entry.what} has version ${entry.count("v")}, unknown to this verifier`,
    );
  }
  return entry;
}

/**
 * @param {Fields} entry
 * @returns {Omit<Verdict, "checkpoint" | "index" | "stage">}
 */
function claimOf(entry) {
  const type = entry.text("type");
  const request = () => ({
    receivedAt: entry.time("receivedAt"),
    committedAt: entry.time("committedAt"),
    basis: entry.text("basis"),
  });
  switch (type) {
    case "erase":
      return { type, ...request(), memories: entry.count("memories") };
    case "erase-part":
      return {
        type,
        ...request(),
        memories: entry.count("memories"),
        scope: entry.oneOf("scope", PARTS),
      };
    case "deferral":
      return {
        type,
        ...request(),
        scope: entry.oneOf("scope", ["all", ...PARTS]),
        holds: entry.counts("holds"),
      };
    case "destroy":
      return { type, committedAt: entry.time("committedAt") };
    default:
      throw new IntegrityError(`${entry.what} is not an erasure`);
  }
}

/**
 * @param {Fields} entry
 * @param {Bytes} salt
 * @param {string} [subject]
 */
async function checkSubject(entry, salt, subject) {
  if (salt.length !== 32) {
    throw new IntegrityError("the subject's salt is not 32 bytes long");
  }
  const own = entry.bytes("subject");
  if (subject === undefined) {
    return;
  }
  const covered = [own, ...(entry.has("aliases") ? entry.bytesList("aliases") : [])];
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await webCrypto().importKey("raw", salt, hmac, false, ["sign"]);
  const ref = new Uint8Array(await webCrypto().sign(hmac, key, utf8(subject)));
  if (!covered.map(hex).includes(hex(ref))) {
    throw new WrongSubject("the certificate is not for this subject");
  }
}

/**
 * @param {Fields} entry
 * @param {bigint} index
 * @param {bigint} erasure
 * @returns {Finality}
 */
function finalityOf(entry, index, erasure) {
  if (entry.text("type") !== "final") {
    throw new IntegrityError(`${entry.what} is not a final entry`);
  }
  if (entry.count("erasure") !== erasure) {
    throw new IntegrityError(`${entry.what} is the final entry of another erasure`);
  }
  if (index <= erasure) {
    throw new IntegrityError(`${entry.what} comes before the erasure that it names`);
  }
  return {
    input: entry.oneOf("input", ["destroyed", "no longer served"]),
    at: entry.time("at"),
    rotation: entry.count("rotation"),
    destroyedRoot: entry.text("destroyedRoot"),
    stores: entry.objects("stores").map((copy) => ({
      store: copy.text("store"),
      state: copy.oneOf("state", ["shredded", "deleted", "not covered"]),
      count: copy.has("count") ? copy.count("count") : undefined,
    })),
  };
}
