// Log entries in plain words. docs/formats.md describes their fields.

import { counted } from "../shared/dom.js";

/**
 * @typedef {object} Decoded
 * @property {string} type
 * @property {string} [at]
 * @property {string} [committedAt]
 * @property {number} [sentMs]
 * @property {number} [memories]
 * @property {number} [erasure]
 * @property {string} [code]
 */

const MEANINGS = new Map([
  ["genesis", "The log was started"],
  ["signers", "The signing keys were announced"],
  ["write", "A memory was stored"],
  ["refusal", "A command was refused"],
  ["rejection", "Bad input was rejected"],
  ["erase", "A person was erased"],
  ["erase-part", "Some of a person's memories were erased"],
  ["already-erased", "An erased person's erasure was asked for again"],
  ["deferral", "An erasure was deferred by a hold"],
  ["resume", "A deferred erasure was taken up"],
  ["confirm", "The other stores confirmed an erasure"],
  ["final", "An erasure became final"],
  ["expiry", "Memories expired"],
  ["reopen", "An erased person may be remembered again"],
  ["hold", "A legal hold was placed"],
  ["release", "A legal hold was released"],
  ["restrict", "Reading was restricted"],
  ["unrestrict", "A restriction was lifted"],
  ["link", "Two ids were linked"],
  ["unlink", "Two ids were unlinked"],
  ["share", "People came to share a memory"],
  ["unshare", "People no longer share a memory"],
  ["note", "An id or a location was noted, encrypted"],
  ["lineage", "A copy in another store was reported"],
  ["export", "A person's data was exported"],
  ["decision", "A guard decided on an agent's action"],
  ["probe", "An inversion test was asked for"],
  ["probe-result", "An inversion test ended"],
  ["source", "A source of imports was named"],
  ["repeat", "A repeated command changed nothing"],
  ["commit", "A batch was committed"],
  ["gap", "Unread input was skipped"],
  ["rotation", "The keys were rotated"],
  ["lost", "Writes were lost in a restore"],
  ["restore", "The database was restored"],
  ["destroy", "Everyone was erased"],
]);

/** @param {Decoded} entry */
export function describe({ type, memories, erasure, code }) {
  const detail =
    code ??
    (memories === undefined ? undefined : counted(memories, "memory", "memories")) ??
    (erasure === undefined ? undefined : `No. ${erasure}`);
  return (MEANINGS.get(type) ?? type) + (detail === undefined ? "" : ` (${detail})`);
}
