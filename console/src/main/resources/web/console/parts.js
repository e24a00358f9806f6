// What the console's pages are made of.

import { fill, h, notice, sentence } from "../shared/dom.js";

/**
 * @import { Child } from "../shared/dom.js"
 * @import { Account, Person } from "./api.js"
 */

/**
 * @param {string} title
 * @param {...Child} lead
 */
export function heading(title, ...lead) {
  document.title = `${title} · Lethe`;
  return h("header", { className: "heading" }, h("h1", {}, title), muted(...lead));
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
  return h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), ...children);
}

/** @param {...Child} children */
export function stack(...children) {
  return h("div", { className: "stack" }, ...children);
}

/** @param {...Child} children */
export function actions(...children) {
  return h("div", { className: "actions" }, ...children);
}

/** @param {...Child} text */
export function muted(...text) {
  return h("p", { className: "muted" }, ...text);
}

/** @param {number} index */
export function entryLink(index) {
  return h("a", { href: `#/entry/${index}` }, `log entry ${index}`);
}

/**
 * @param {string} label
 * @param {Node} control
 */
export function field(label, control) {
  return h("label", {}, label, control);
}

/**
 * An input that the browser neither remembers nor sends to a spelling service.
 * @param {Partial<HTMLInputElement>} properties
 */
export function input(properties = {}) {
  return h("input", {
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    ...properties,
  });
}

/**
 * The fields that name a person, and what reads them.
 * @param {Account} account
 * @param {string} label
 * @param {Person} [initial]
 */
export function personFields(account, label, initial) {
  const subject = input({ value: initial?.subject ?? "" });
  const tenant = input({ value: initial?.tenant ?? "" });
  return {
    fields: [field(label, subject), account.allTenants && field("Tenant, if any", tenant)],
    /** @returns {Person | undefined} */
    person: () =>
      subject.value.trim()
        ? { subject: subject.value, tenant: tenant.value.trim() || undefined }
        : undefined,
  };
}

/**
 * @param {"good" | "wait" | "bad" | "plain"} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return h("span", { className: `badge ${tone}` }, text);
}

/**
 * @param {string} title
 * @param {unknown} error
 */
export function failure(title, error) {
  return notice("bad", title, sentence(error));
}

/**
 * A table that becomes a list of labelled values on a phone.
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const cell = (/** @type {Child} */ value, /** @type {number} */ column) => {
    const element = h("td", {}, value);
    element.dataset.label = columns[column];
    return element;
  };
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...columns.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map(cell)))),
  );
}

/**
 * Returns a handler that runs `work` once at a time, and shows its result or failure in `output`.
 * @param {HTMLElement} output
 * @param {string} failed the title of a failure
 * @param {() => Promise<Child[]>} work
 */
export function task(output, failed, work) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    const control = event.currentTarget;
    if (control instanceof HTMLElement && !control.ariaBusy) {
      control.ariaBusy = "true";
      fill(output, ...(await work().catch((error) => [failure(failed, error)])));
      control.ariaBusy = null;
    }
  };
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
