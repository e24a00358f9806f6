// The HTTP API; openapi.json describes it. The token lasts as long as the browser's tab.

/**
 * @typedef {"write" | "read" | "erase" | "audit" | "export"} Role
 * @typedef {object} Account
 * @property {string} name
 * @property {Role[]} roles
 * @property {boolean} allTenants
 * @property {string} [tenant]
 * @property {string} controller
 * @property {string[]} bases
 */

/** @typedef {{ subject: string, tenant?: string }} Person */

/**
 * @typedef {object} Erasure
 * @property {number} erasure its index in the log
 * @property {"deferred" | "shredded" | "anchored" | "final"} stage
 * @property {string} receivedAt
 * @property {string} due
 * @property {string} [blockedBy]
 * @property {"purposes" | "memory"} [scope] if it is not of the whole person
 * @property {number} memories
 */

/**
 * @typedef {object} Standing
 * @property {string} state
 * @property {number} memories
 * @property {number} [shared] how many of the memories are about other people too
 * @property {number} [aliases]
 * @property {string[]} [aliasIds] for the role erase
 * @property {Hold[]} [holds]
 * @property {Hold} [restriction]
 * @property {Place[]} stores
 * @property {Probes} [probes]
 * @property {number} [erasure] the one that is deferred, or else the latest
 * @property {Erasure["stage"]} [stage] of that erasure
 * @property {{erasure: number}} [partial] the latest erasure of purposes or of one memory
 */

/**
 * @typedef {object} Hold
 * @property {number} entry
 * @property {string} at
 * @property {string} basis
 * @property {"subject" | "alias" | "co-subject"} [through]
 */

/**
 * A place outside Lethe. Only a preview has `count` or `failure`.
 * @typedef {object} Place
 * @property {string} store
 * @property {"deleted" | "shredded" | "not covered"} onErasure
 * @property {number} recorded
 * @property {number} [count]
 * @property {string} [failure]
 */

/** @typedef {{ waiting: number, before?: Probe, after?: Probe, notRun?: Probe }} Probes */

/**
 * @typedef {object} Probe
 * @property {number} entry
 * @property {string} at
 * @property {string} outcome
 * @property {string} [cause]
 * @property {number} [score]
 * @property {number} [control]
 * @property {string} [stage]
 * @property {number} [ciphertexts]
 * @property {number} [keys]
 */

/**
 * @typedef {object} Result
 * @property {string} outcome
 * @property {string} [reason]
 * @property {number} [certificate]
 */

/** @typedef {{ size: number, checkpoint: string, keys: string[] }} Head */

const STORED_TOKEN = "lethe.token/1";

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Fires `refused` when the server does not take the token. */
export const session = new EventTarget();

export function hasToken() {
  return sessionStorage.getItem(STORED_TOKEN) !== null;
}

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) {
    sessionStorage.removeItem(STORED_TOKEN);
  } else {
    sessionStorage.setItem(STORED_TOKEN, token);
  }
}

/**
 * @param {string} path under /v1/
 * @param {RequestInit} request
 */
export async function call(path, request = {}) {
  const headers = {
    Authorization: `Bearer ${sessionStorage.getItem(STORED_TOKEN)}`,
    "Content-Type": "application/json",
  };
  const response = await fetch(`v1/${path}`, { ...request, headers }).catch(() => {
    throw new ApiError(0, "the server cannot be reached");
  });
  if (response.ok) {
    return response;
  }
  if (response.status === 401) {
    session.dispatchEvent(new Event("refused"));
  }
  // A proxy in between answers in its own way.
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `the server answered ${response.status}`);
}

/**
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export async function get(path) {
  return (await call(path)).json();
}

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 */
export async function getBytes(path, body) {
  const request = body && { method: "POST", body: JSON.stringify(body) };
  return new Uint8Array(await (await call(path, request)).arrayBuffer());
}

/**
 * @template T
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export async function post(path, body) {
  return (await call(path, { method: "POST", body: JSON.stringify(body) })).json();
}

/**
 * Sends a command, and throws if it was refused or rejected.
 * @param {object} command
 */
export async function send(command) {
  /** @type {[Result]} */
  const [result] = await post("commands", command);
  if (result.outcome === "refused" || result.outcome === "rejected") {
    throw new Error(result.reason);
  }
  return result;
}

/**
 * @param {Account} account
 * @param {...Role} roles
 */
export function may(account, ...roles) {
  return roles.some((role) => account.roles.includes(role));
}
