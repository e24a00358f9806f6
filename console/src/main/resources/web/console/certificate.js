// The certificate on paper: what it proves, and QR codes that hold all of it.

import { verifyCertificate } from "../proof/certificate.js";
import { parseKeys } from "../proof/key.js";
import { toCodes } from "../shared/codes.js";
import { h, quoted } from "../shared/dom.js";
import { findings, headline } from "../shared/verdict.js";
import { get, getBytes } from "./api.js";
import { actions, download, heading, muted, personFields, stack, task } from "./parts.js";

/** @import { Account, Head, Person } from "./api.js" */

const SVG = "http://www.w3.org/2000/svg";
/** The blank modules that a reader needs around a code. */
const QUIET_ZONE = 4;

const KINDS = {
  erase: "erasure",
  destroy: "erasure",
  "erase-part": "partial erasure",
  deferral: "deferral",
};

/** @type {Person | undefined} Handed from a link to the page, as an address must not hold an id. */
let handedOver;

/**
 * @param {number} index
 * @param {Person} [person]
 */
export function printLink(index, person) {
  const onclick = () => {
    handedOver = person;
  };
  return h(
    "a",
    { className: "button primary", href: `#/certificate/${index}`, onclick },
    "View and print",
  );
}

/**
 * @param {number} index
 * @param {() => Person | undefined} whose
 * @param {HTMLElement} output
 */
export function downloadButton(index, whose, output) {
  const onclick = task(output, "The certificate was not downloaded", async () => {
    download(`lethe-certificate-${index}.json`, await certificateFile(index, whose()));
    return [];
  });
  return h("button", { type: "button", onclick }, "Download the certificate");
}

/**
 * Each of a person's ids has its own salt, and so its own certificate.
 * @param {number} index
 * @param {Person} [person]
 */
function certificateFile(index, person) {
  return person
    ? getBytes("subjects/certificate", { ...person, erasure: index })
    : getBytes(`certificates/${index}`);
}

/**
 * @param {Account} account
 * @param {number} index
 */
export function certificatePage(account, index = 0) {
  const { fields, person } = personFields(
    account,
    "Name the person on it (their id is checked)",
    handedOver,
  );
  handedOver = undefined;
  const sheet = stack();
  const output = stack();
  const onsubmit = task(sheet, "There is no certificate to show", async () => [
    await paper(account, index, person()),
  ]);
  const form = h("form", { className: "inline", onsubmit }, ...fields, h("button", {}, "Update"));
  queueMicrotask(() => form.requestSubmit());
  const tools = h(
    "div",
    { className: "card" },
    form,
    actions(
      h("button", { className: "primary", onclick: () => print() }, "Print"),
      downloadButton(index, person, output),
    ),
    output,
  );
  return [
    h(
      "div",
      { className: "stack unprinted" },
      heading(
        `Certificate ${index}`,
        "Whoever holds it can test guesses at the person's id, so treat it as personal data.",
      ),
      tools,
    ),
    sheet,
  ];
}

/**
 * @param {Account} account
 * @param {number} index
 * @param {Person} [person]
 */
async function paper(account, index, person) {
  const file = await certificateFile(index, person);
  /** @type {Head} */
  const { keys } = await get("log");
  const verdict = await verifyCertificate(file, await parseKeys(keys.join("\n")), person?.subject);
  const codes = await toCodes(file);
  const figures = codes.map((code, i) =>
    h("figure", {}, picture(code), h("figcaption", {}, `Code ${i + 1} of ${codes.length}`)),
  );
  return h(
    "article",
    { className: "paper stack", ariaLabel: "Certificate" },
    h(
      "header",
      {},
      h(
        "div",
        {},
        h("h2", {}, `Certificate of ${KINDS[verdict.type]}`),
        muted("Issued by ", quoted(account.controller)),
      ),
      h("p", { className: "brand" }, h("img", { src: "icon.svg", alt: "" }), "Lethe"),
    ),
    headline(verdict),
    findings(verdict),
    h(
      "footer",
      { className: "stack" },
      muted(
        "The words above are a summary; the proof is in the codes. To check it, open a Lethe verifier, pin the issuer's key from a source that you trust, and scan every code.",
      ),
      h("div", { className: "codes" }, ...figures),
    ),
  );
}

/** @param {string} text */
function picture(text) {
  const rows = zxingWrite(text);
  const runs = rows.flatMap((row, y) =>
    Array.from(row.matchAll(/1+/g), ({ 0: run, index: x }) => `M${x} ${y}h${run.length}v1H${x}z`),
  );
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", runs.join(""));
  const svg = document.createElementNS(SVG, "svg");
  const side = rows.length + 2 * QUIET_ZONE;
  svg.setAttribute("viewBox", `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`);
  svg.role = "img";
  svg.ariaLabel = "QR code";
  svg.append(path);
  return svg;
}
