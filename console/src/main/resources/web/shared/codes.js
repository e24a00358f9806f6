// A certificate as the text of QR codes. One code could hold it only at a density that phones fail
// to read, so it is deflated, spelt in base45 (RFC 9285) and cut into `LETHE1:2/5:ID:PIECE`.

import { concat, hex, sha256 } from "../proof/bytes.js";
import { MAX_CERTIFICATE_BYTES } from "../proof/certificate.js";

/** @import { Bytes } from "../proof/bytes.js" */

const BASE45 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ $%*+-./:";
// With its header, this fills a code of 85 by 85 modules at error correction level M.
const PIECE_CHARACTERS = 712;
const MAX_CODES = 99;
const CODE = /^LETHE1:([1-9]\d?)\/([1-9]\d?):([\dA-F]{8}):([\dA-Z $%*+./:-]+)$/;

/** @param {Bytes} certificate */
export async function toCodes(certificate) {
  const packed = await transform(certificate, new CompressionStream("deflate"));
  const id = hex((await sha256(packed)).slice(0, 4)).toUpperCase();
  const text = toBase45(packed);
  const total = Math.ceil(text.length / PIECE_CHARACTERS);
  if (total > MAX_CODES) {
    throw new Error(`the certificate needs over ${MAX_CODES} codes: download it instead`);
  }
  const length = Math.ceil(text.length / total);
  return Array.from(
    { length: total },
    (_, i) => `LETHE1:${i + 1}/${total}:${id}:${text.slice(i * length, (i + 1) * length)}`,
  );
}

/** Gathers codes in any order. A code of another certificate starts afresh. */
export class CodeCollector {
  #id = "";
  /** @type {string[]} empty where a code is missing */
  #pieces = [];

  /**
   * Returns whether the text is one of Lethe's codes.
   * @param {string} text
   */
  add(text) {
    const [, number, total, id = "", piece = ""] = CODE.exec(text) ?? [];
    if (!piece || Number(number) > Number(total)) {
      return false;
    }
    if (id !== this.#id || Number(total) !== this.#pieces.length) {
      this.#id = id;
      this.#pieces = Array(Number(total)).fill("");
    }
    this.#pieces[Number(number) - 1] = piece;
    return true;
  }

  /** Says for each code whether it has been read. */
  get seen() {
    return this.#pieces.map(Boolean);
  }

  get complete() {
    return this.#pieces.length > 0 && this.#pieces.every(Boolean);
  }

  certificate() {
    const packed = fromBase45(this.#pieces.join(""));
    return transform(packed, new DecompressionStream("deflate")).catch(() => {
      throw new Error("the codes do not add up to a certificate");
    });
  }
}

/**
 * Stops soon after the size of the largest certificate.
 * @param {Bytes} bytes
 * @param {CompressionStream | DecompressionStream} stream
 */
async function transform(bytes, stream) {
  const reader = new Blob([bytes]).stream().pipeThrough(stream).getReader();
  const chunks = [];
  for (let length = 0; length <= MAX_CERTIFICATE_BYTES; ) {
    const { value } = await reader.read();
    if (!value) {
      break;
    }
    chunks.push(value);
    length += value.length;
  }
  return concat(...chunks);
}

/** @param {Bytes} bytes */
function toBase45(bytes) {
  let text = "";
  for (let i = 0; i < bytes.length; i += 2) {
    const pair = bytes.slice(i, i + 2);
    const value = pair.reduce((sum, byte) => sum * 256 + byte);
    for (let digit = 0; digit <= pair.length; digit++) {
      text += BASE45.charAt(Math.floor(value / 45 ** digit) % 45);
    }
  }
  return text;
}

/** @param {string} text */
function fromBase45(text) {
  const bytes = (text.match(/.{2,3}/g) ?? []).flatMap((group) => {
    const value = [...group].reduceRight((sum, digit) => sum * 45 + BASE45.indexOf(digit), 0);
    return group.length === 3 ? [value >> 8, value] : [value];
  });
  return Uint8Array.from(bytes);
}
