import { IntegrityError, utf8 } from "../proof/bytes.js";
import { MAX_CERTIFICATE_BYTES, verifyCertificate, WrongSubject } from "../proof/certificate.js";
import { CodeCollector } from "../shared/codes.js";
import { byId, fill, h, notice, quoted, sentence } from "../shared/dom.js";
import { findings, headline } from "../shared/verdict.js";
import { managePins, pinnedKeys } from "./pins.js";
import { scanCamera, scanPhoto } from "./scan.js";

/**
 * @import { Bytes } from "../proof/bytes.js"
 * @import { Child } from "../shared/dom.js"
 */

const pasted = byId("pasted", HTMLTextAreaElement);
const chosen = byId("file", HTMLInputElement);
const person = byId("subject", HTMLInputElement);
const sources = byId("sources", HTMLElement);
const source = byId("source", HTMLElement);
const result = byId("result", HTMLElement);

/** @type {Bytes | undefined} */
let certificate;
let collector = new CodeCollector();
let edits = 0;

/** A result never stays beside input that it was not reached from. */
function forgetResult() {
  edits++;
  fill(result);
}

/**
 * @param {Bytes | undefined} bytes
 * @param {...Child} description
 */
function setCertificate(bytes, ...description) {
  certificate = bytes;
  fill(source, ...description);
  forgetResult();
}

async function judge() {
  const keys = await pinnedKeys();
  if (keys.length === 0) {
    return [notice("plain", "Pin a key first", "Without one, anybody could have signed it.")];
  }
  if (!certificate) {
    return [notice("plain", "Add a certificate first", "Scan it, choose its file, or paste it.")];
  }
  const id = person.value.trim() ? person.value : undefined;
  const verdict = await verifyCertificate(certificate, keys, id);
  const genuine = id === undefined ? "Genuine certificate" : "Genuine, and about this person";
  return [h("h2", {}, genuine), headline(verdict), findings(verdict)];
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof WrongSubject) {
    return notice("bad", "Not about this person", sentence(error), " Check the spelling.");
  }
  return error instanceof IntegrityError
    ? notice("bad", "Do not trust this certificate", sentence(error))
    : notice("wait", "It could not be checked", sentence(error));
}

async function check() {
  forgetResult();
  const started = edits;
  const shown = await judge().catch((error) => [refusal(error)]);
  if (started === edits) {
    fill(result, ...shown).focus();
  }
}

function progress() {
  const { seen } = collector;
  const missing = seen.flatMap((read, i) => (read ? [] : [i + 1]));
  const count = `${seen.length - missing.length} of ${seen.length} codes read.`;
  return missing.length === 0 ? count : `${count} Still needed: ${missing.join(", ")}.`;
}

/**
 * Takes a certificate from somewhere other than the paste box, and checks it once it is whole.
 * @param {() => Promise<void>} read
 */
async function take(read) {
  pasted.value = "";
  setCertificate(undefined, "Reading…");
  // A photo takes seconds, and must not replace a certificate that was given after it.
  sources.inert = true;
  try {
    await read();
    if (collector.complete) {
      const [whole, count] = [collector, progress()];
      collector = new CodeCollector();
      setCertificate(await whole.certificate(), count);
    }
  } catch (error) {
    setCertificate(undefined, notice("wait", "Nothing was read", sentence(error)));
  }
  sources.inert = false;
  if (certificate) {
    await check();
  }
}

/** @param {File} file */
async function readFile(file) {
  if (!file.type.startsWith("image/")) {
    const bytes = new Uint8Array(await file.slice(0, MAX_CERTIFICATE_BYTES + 1).arrayBuffer());
    setCertificate(bytes, "From the file ", quoted(file.name));
  } else if (await scanPhoto(file, collector)) {
    setCertificate(undefined, progress(), " Add a closer photo of those.");
  } else {
    throw new Error("no code of a certificate was found. Hold the page flat, and come closer");
  }
}

async function readCamera() {
  const dialog = byId("camera", HTMLDialogElement);
  const hint = fill(byId("camera-hint", HTMLElement), "Point the camera at each code in turn.");
  const closed = new AbortController();
  dialog.onclose = () => closed.abort();
  dialog.showModal();
  try {
    const video = byId("video", HTMLVideoElement);
    await scanCamera(video, collector, () => fill(hint, progress()), closed.signal);
    setCertificate(undefined, collector.seen.length > 0 && progress());
  } finally {
    dialog.close();
  }
}

/** A copy that is opened as a file needs no installing, and has nothing beside it. */
function offerInstallation() {
  if (location.protocol !== "file:" && "serviceWorker" in navigator) {
    document.head.append(
      h("link", { rel: "manifest", href: "manifest.json" }),
      h("link", { rel: "apple-touch-icon", href: "icon.png" }),
    );
    byId("install", HTMLElement).hidden = false;
    void navigator.serviceWorker.register("worker.js");
  }
}

byId("scan", HTMLButtonElement).onclick = () => take(readCamera);
byId("choose", HTMLButtonElement).onclick = () => chosen.click();
chosen.onchange = async () => {
  const file = chosen.files?.[0];
  chosen.value = "";
  if (file) {
    await take(() => readFile(file));
  }
};
pasted.oninput = () => setCertificate(pasted.value.trim() ? utf8(pasted.value) : undefined);
person.oninput = forgetResult;
byId("check", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  void check();
};
offerInstallation();
managePins(forgetResult).catch((error) => fill(result, refusal(error)));
