// The files of this folder follow core's Java verifier, check for check and message for message.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** A check that failed, as opposed to one that could not be run. */
export class IntegrityError extends Error {}

/** @param {string} text */
export function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {...ArrayLike<number>} parts */
export function concat(...parts) {
  return Uint8Array.from(parts.flatMap((part) => Array.from(part)));
}

/** @param {Bytes} bytes */
export function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Bytes} bytes */
export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * Takes one spelling per value, so that no changed character passes.
 * @param {string} text
 * @param {string} what how a failure names the text
 */
export function fromBase64(text, what) {
  let bytes;
  try {
    bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    throw new IntegrityError(`${what} is not base64`);
  }
  if (toBase64(bytes) !== text) {
    throw new IntegrityError(`${what} is not canonical base64`);
  }
  return bytes;
}

export function webCrypto() {
  if (!isSecureContext) {
    throw new Error("browsers check signatures only on a page from HTTPS, localhost or a file");
  }
  return crypto.subtle;
}

/** @param {...ArrayLike<number>} parts */
export async function sha256(...parts) {
  return new Uint8Array(await webCrypto().digest("SHA-256", concat(...parts)));
}
