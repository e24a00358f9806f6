import { concat, fromBase64, hex, IntegrityError, sha256, utf8, webCrypto } from "./bytes.js";

/** @import { Bytes } from "./bytes.js" */

/**
 * A named public key: Ed25519 or ECDSA P-256.
 * @typedef {object} VerifierKey
 * @property {string} text `name+id+base64`
 * @property {string} name
 * @property {string} label `name+id`
 * @property {(message: Bytes, signature: Bytes) => Promise<boolean>} verifies
 */

export const KEY_NAME = /^[^\p{Z}\p{Cc}+]+$/u;
const P256_HEADER = "3059301306072a8648ce3d020106082a8648ce3d030107034200";

/**
 * Reads one key a line. There must be at least one.
 * @param {string} text
 */
export async function parseKeys(text) {
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  const keys = await Promise.all(lines.filter(Boolean).map(parseKey));
  if (keys.length === 0) {
    throw new IntegrityError("no verifier key was given");
  }
  return keys;
}

/**
 * @param {string} text
 * @returns {Promise<VerifierKey>}
 */
async function parseKey(text) {
  if (text.startsWith("PRIVATE+KEY+")) {
    throw new IntegrityError("this is a private key: give its public verifier key instead");
  }
  const [, name = "", id, encoded] = /^([^+]*)\+([^+]*)\+(.+)$/.exec(text) ?? [];
  if (encoded === undefined) {
    throw new IntegrityError("a verifier key has the form name+id+base64");
  }
  const typed = fromBase64(encoded, "the verifier key");
  if (!KEY_NAME.test(name)) {
    throw new IntegrityError("a key's name cannot be empty or hold spaces or '+'");
  }
  const material = typed.slice(1);
  const isEd25519 = typed[0] === 1 && material.length === 32;
  const isP256 = typed[0] === 2 && material.length === 91 && hex(material).startsWith(P256_HEADER);
  if (!isEd25519 && !isP256) {
    throw new IntegrityError("the key is neither Ed25519 nor ECDSA P-256");
  }
  const digest = await (isEd25519 ? sha256(utf8(`${name}\n`), typed) : sha256(material));
  if (hex(digest.slice(0, 4)) !== id) {
    throw new IntegrityError("the verifier key's id does not match its name and key");
  }
  const verify = isEd25519 ? verifyEd25519 : verifyP256;
  return {
    text,
    name,
    label: `${name}+${id}`,
    verifies: (message, signature) => verify(material, message, signature),
  };
}

/**
 * @param {Bytes} material
 * @param {Bytes} message
 * @param {Bytes} signature
 */
async function verifyEd25519(material, message, signature) {
  const key = await webCrypto()
    .importKey("raw", material, "Ed25519", false, ["verify"])
    .catch(() => {
      throw new Error(
        "this browser cannot use the Ed25519 key: that takes Safari 17, Firefox 129 or Chrome 137",
      );
    });
  return signature.length === 64 && webCrypto().verify("Ed25519", key, signature, message);
}

/**
 * @param {Bytes} material
 * @param {Bytes} message
 * @param {Bytes} der
 */
async function verifyP256(material, message, der) {
  const curve = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const key = await webCrypto().importKey("spki", material, curve, false, ["verify"]);
  // WebCrypto wants r and s side by side. Only their one DER spelling is taken.
  const split = 4 + (der[3] ?? 0);
  const numbers = [der.slice(4, split), der.slice(split + 2)].map((number) =>
    concat(new Uint8Array(32), number).slice(-32),
  );
  const body = concat(...numbers.map(derInteger));
  return (
    hex(der) === hex(concat([0x30, body.length], body)) &&
    webCrypto().verify(curve, key, concat(...numbers), message)
  );
}

/** @param {Bytes} unsigned */
function derInteger(unsigned) {
  const digits = unsigned.slice(unsigned.findIndex((byte) => byte !== 0));
  const signed = concat((digits[0] ?? 0) < 0x80 ? [] : [0], digits);
  return concat([0x02, signed.length], signed);
}
