// Pages are built from elements and text nodes only, so nobody's text is ever parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/**
 * Replaces an element's children, leaving out the false and empty ones.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) {
    throw new Error(`the page lacks #${id}`);
  }
  return element;
}

/**
 * Somebody's own text, kept from reordering the words around it.
 * @param {string} text
 */
export function quoted(text) {
  return h("bdi", {}, text);
}

/**
 * A list of names and values, without the rows whose value is missing.
 * @param {[string, Child][]} rows
 */
export function facts(rows) {
  const present = rows.filter(([, value]) => value);
  return h(
    "dl",
    { className: "facts" },
    ...present.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * @param {"good" | "wait" | "bad" | "plain"} tone
 * @param {string} title
 * @param {...Child} text
 */
export function notice(tone, title, ...text) {
  return h(
    "div",
    { className: `notice ${tone}`, role: tone === "bad" ? "alert" : null },
    h("strong", {}, title),
    text.length > 0 && h("p", {}, ...text),
  );
}

/**
 * Gives a message, or an error's, a capital and a full stop.
 * @param {unknown} message
 */
export function sentence(message) {
  const text = message instanceof Error ? message.message : String(message);
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}

/**
 * @param {number | bigint} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${Number(count) === 1 ? one : many}`;
}

/**
 * Shows a time in the reader's zone, and names the zone.
 * @param {string | number} time
 * @param {Intl.DateTimeFormatOptions} style
 */
export function when(time, style = { dateStyle: "medium", timeStyle: "long" }) {
  const date = new Date(time);
  return h("time", { dateTime: date.toISOString() }, date.toLocaleString("en-GB", style));
}
