import { hex, IntegrityError, sha256 } from "./bytes.js";

/** @import { Bytes } from "./bytes.js" */

/**
 * A log entry as stored, and its inclusion proof.
 * @typedef {{ index: bigint, entry: Bytes, proof: Bytes[] }} Inclusion
 */

/** @param {Bytes} entry */
export function leafHash(entry) {
  return sha256([0], entry);
}

/**
 * Returns the RFC 6962 root that an entry and its proof lead to, in a log of that size.
 * @param {Inclusion} inclusion
 * @param {bigint} size
 */
export async function rootOf({ index, entry, proof }, size) {
  if (index >= size) {
    throw new IntegrityError(`a log of ${size} entries has no entry ${index}`);
  }
  // From the leaf up: whether each sibling lies to the left. The last node of a level may have none.
  const lefts = [];
  for (let node = index, last = size - 1n; last > 0n; node >>= 1n, last >>= 1n) {
    if (node % 2n === 1n || node < last) {
      lefts.push(node % 2n === 1n);
    }
  }
  if (proof.length !== lefts.length) {
    throw new IntegrityError(
      `the proof has ${proof.length} hashes where ${lefts.length} are needed`,
    );
  }
  let hash = await leafHash(entry);
  for (const [level, sibling] of proof.entries()) {
    if (sibling.length !== 32) {
      throw new IntegrityError("a hash in the proof is not 32 bytes long");
    }
    hash = await (lefts[level] ? sha256([1], sibling, hash) : sha256([1], hash, sibling));
  }
  return hash;
}

/**
 * @param {Inclusion} inclusion
 * @param {{ size: bigint, root: Bytes }} checkpoint
 */
export async function verifyInclusion(inclusion, { size, root }) {
  if (hex(await rootOf(inclusion, size)) !== hex(root)) {
    throw new IntegrityError(
      `entry ${inclusion.index} is not in the signed log: the entry or its proof was changed`,
    );
  }
}
