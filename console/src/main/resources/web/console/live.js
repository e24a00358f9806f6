// Keeps parts of a page up to date. An event only says when to ask again, so a missed one costs
// a few seconds and nothing else.

import { fill, h } from "../shared/dom.js";
import { call } from "./api.js";
import { failure } from "./parts.js";

/** @import { Child } from "../shared/dom.js" */

const RECONNECT_MS = 3000;
// What an erasure waits for can change without an event.
const MAX_AGE_MS = 4000;
const MIN_AGE_MS = 250;

let changes = 0;

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Has everything on the page asked for again. */
export function changed() {
  changes++;
}

/**
 * Reads the server's events until `signal` aborts.
 * @param {AbortSignal} signal
 */
export async function listen(signal) {
  while (!signal.aborted) {
    try {
      const stream = (await call("events", { signal })).body;
      const onText = (/** @type {string} */ text) => {
        // A heartbeat is a colon and line breaks.
        if (/\w/.test(text)) {
          changed();
        }
      };
      await stream
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: onText }));
    } catch {
      // The parts that ask meanwhile report the outage.
    }
    await pause(RECONNECT_MS);
  }
}

/**
 * Returns an element that shows what `load` gives, until it leaves the page. It is drawn again only
 * when the answer differs, which keeps the keyboard's focus.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(answer: T) => Child[] | Promise<Child[]>} draw
 */
export function live(load, draw) {
  const element = h("div", { className: "stack" }, h("p", { className: "muted" }, "Loading…"));
  let drawn = "";

  async function refresh() {
    try {
      const answer = await load();
      if (JSON.stringify(answer) !== drawn) {
        fill(element, ...(await draw(answer)));
        drawn = JSON.stringify(answer);
      }
    } catch (error) {
      if (String(error) !== drawn) {
        fill(element, failure("This could not be loaded", error));
        drawn = String(error);
      }
    }
  }

  void (async () => {
    do {
      const seen = changes;
      await refresh();
      for (let age = 0; age === 0 || (age < MAX_AGE_MS && seen === changes); age += MIN_AGE_MS) {
        await pause(MIN_AGE_MS);
      }
    } while (element.isConnected);
  })();
  return element;
}
