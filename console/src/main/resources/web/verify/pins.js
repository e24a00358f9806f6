// The keys that the user trusts. Nothing but the form below ever adds one.

import { parseKeys } from "../proof/key.js";
import { byId, fill, h, notice, sentence } from "../shared/dom.js";

/** @import { VerifierKey } from "../proof/key.js" */

const STORED_PINS = "lethe.pinned-keys/1";
const MAX_KEY_FILE_BYTES = 64 * 1024;

export async function pinnedKeys() {
  const stored = localStorage.getItem(STORED_PINS);
  return stored ? parseKeys(stored) : [];
}

/** @param {() => void} onChange */
export async function managePins(onChange) {
  const text = byId("key", HTMLTextAreaElement);
  const file = byId("key-file", HTMLInputElement);
  const problem = byId("key-problem", HTMLElement);

  async function show() {
    const keys = await pinnedKeys();
    const rows = keys.map((key) => {
      const onclick = () => save(keys.filter((other) => other !== key));
      const remove = { className: "quiet", ariaLabel: `Remove ${key.label}`, onclick };
      return h("li", {}, h("code", {}, key.label), h("button", remove, "Remove"));
    });
    fill(byId("pins", HTMLElement), ...rows);
    byId("add-key", HTMLDetailsElement).open = keys.length === 0;
  }

  /** @param {VerifierKey[]} keys */
  async function save(keys) {
    localStorage.setItem(STORED_PINS, [...new Set(keys.map((key) => key.text))].join("\n"));
    await show();
    onChange();
  }

  /** @param {string} keys */
  async function pin(keys) {
    try {
      await save([...(await pinnedKeys()), ...(await parseKeys(keys))]);
      text.value = "";
      fill(problem);
    } catch (error) {
      fill(problem, notice("bad", "The key was not pinned", sentence(error)));
    }
  }

  byId("pin", HTMLButtonElement).onclick = () => pin(text.value);
  byId("choose-key", HTMLButtonElement).onclick = () => file.click();
  file.onchange = async () => {
    await pin((await file.files?.[0]?.slice(0, MAX_KEY_FILE_BYTES).text()) ?? "");
    file.value = "";
  };
  await show();
}
