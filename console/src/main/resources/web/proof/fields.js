import { fromBase64, IntegrityError } from "./bytes.js";

/** @import { Bytes } from "./bytes.js" */

const MAX_NESTING = 32;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:"{}[\]]+/g;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;

/** A JSON object, read strictly. Failures name the field and never quote its value. */
export class Fields {
  /**
   * @param {string} what how messages name the object
   * @param {Map<string, unknown>} values
   */
  constructor(what, values) {
    this.what = what;
    this.values = values;
  }

  /**
   * @param {string} what
   * @param {Bytes} bytes
   */
  static parse(what, bytes) {
    let text;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
      JSON.parse(text);
    } catch {
      throw new IntegrityError(`${what} is not valid JSON`);
    }
    // JSON.parse has vouched for the syntax, but it hides repeated fields and rounds numbers.
    const tokens = text.matchAll(JSON_TOKEN);
    const next = () => tokens.next().value?.[0] ?? "";
    const value = strictValue(what, next(), next, 1);
    if (!(value instanceof Map)) {
      throw new IntegrityError(`${what} is not a JSON object`);
    }
    return new Fields(what, value);
  }

  /** @param {...string} names */
  allowOnly(...names) {
    if ([...this.values.keys()].some((name) => !names.includes(name))) {
      throw new IntegrityError(`${this.what} has a field other than ${names.join(", ")}`);
    }
  }

  /** @param {string} name */
  has(name) {
    return this.values.has(name);
  }

  /** @param {string} name */
  text(name) {
    const value = this.values.get(name);
    if (typeof value !== "string") {
      throw this.invalid(name, "a string");
    }
    return value;
  }

  /**
   * @template {string} T
   * @param {string} name
   * @param {readonly T[]} choices
   */
  oneOf(name, choices) {
    const choice = choices.find((other) => other === this.text(name));
    if (choice === undefined) {
      throw this.invalid(name, choices.map((other) => `"${other}"`).join(" or "));
    }
    return choice;
  }

  /** @param {string} name */
  count(name) {
    return this.#count(name, this.values.get(name));
  }

  /** @param {string} name */
  counts(name) {
    return this.#list(name).map((item) => this.#count(name, item));
  }

  /** @param {string} name */
  time(name) {
    const text = this.text(name);
    if (!ISO_TIME.test(text) || Number.isNaN(Date.parse(text))) {
      throw this.invalid(name, "an ISO 8601 time");
    }
    return text;
  }

  /** @param {string} name */
  bytes(name) {
    return fromBase64(this.text(name), `"${name}" in ${this.what}`);
  }

  /** @param {string} name */
  bytesList(name) {
    return this.#list(name).map((item) => {
      if (typeof item !== "string") {
        throw this.invalid(name, "a list of strings");
      }
      return fromBase64(item, `"${name}" in ${this.what}`);
    });
  }

  /** @param {string} name */
  objects(name) {
    return this.#list(name).map((item) => {
      if (!(item instanceof Map)) {
        throw this.invalid(name, "a list of objects");
      }
      return new Fields(`an item of "${name}"`, item);
    });
  }

  /**
   * @param {string} name
   * @param {string} expected
   */
  invalid(name, expected) {
    return new IntegrityError(`"${name}" in ${this.what} must be ${expected}`);
  }

  /**
   * @param {string} name
   * @returns {unknown[]}
   */
  #list(name) {
    const value = this.values.get(name);
    if (!Array.isArray(value)) {
      throw this.invalid(name, "a list");
    }
    return value;
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  #count(name, value) {
    if (typeof value !== "bigint") {
      throw this.invalid(name, "a whole number");
    }
    if (value < 0n) {
      throw this.invalid(name, "0 or more");
    }
    return value;
  }
}

/**
 * Reads objects as maps, and whole numbers as bigints.
 * @param {string} what
 * @param {string} first the value's first token
 * @param {() => string} next
 * @param {number} depth
 * @returns {unknown}
 */
function strictValue(what, first, next, depth) {
  if (first !== "{" && first !== "[") {
    return /^-?\d{1,19}$/.test(first) ? BigInt(first) : JSON.parse(first);
  }
  if (depth > MAX_NESTING) {
    throw new IntegrityError(`${what} is not valid JSON`);
  }
  if (first === "[") {
    const items = [];
    for (let token = next(); token !== "]"; token = next()) {
      items.push(strictValue(what, token, next, depth + 1));
    }
    return items;
  }
  const values = new Map();
  for (let token = next(); token !== "}"; token = next()) {
    const name = JSON.parse(token);
    if (values.has(name)) {
      throw new IntegrityError(`${what} has the same field twice`);
    }
    values.set(name, strictValue(what, next(), next, depth + 1));
  }
  return values;
}
