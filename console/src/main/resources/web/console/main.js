import { byId, fill, h, notice, quoted } from "../shared/dom.js";
import { ApiError, get, hasToken, may, session, setToken } from "./api.js";
import { certificatePage } from "./certificate.js";
import { erasurePage, erasuresPage } from "./erasures.js";
import { listen } from "./live.js";
import { entryPage, logPage } from "./log.js";
import { card, failure, field, heading, input, muted, stack, task } from "./parts.js";
import { peoplePage } from "./person.js";
import { tamperPage } from "./tamper.js";

/**
 * @import { Child } from "../shared/dom.js"
 * @import { Account, Role } from "./api.js"
 */

/**
 * A page's address is `#/name` or `#/name/index`. It never holds a person's id.
 * @typedef {object} Page
 * @property {string} name
 * @property {string} [tab]
 * @property {Role[]} roles of which a token needs one
 * @property {(account: Account, index?: number) => Child[]} draw
 */

/** @type {Role[]} */
const OVERSEERS = ["erase", "audit"];

/** @type {Page[]} */
const PAGES = [
  { name: "people", tab: "People", roles: ["read", ...OVERSEERS], draw: peoplePage },
  { name: "erasures", tab: "Erasures", roles: OVERSEERS, draw: erasuresPage },
  { name: "erasure", roles: OVERSEERS, draw: erasurePage },
  { name: "certificate", roles: OVERSEERS, draw: certificatePage },
  { name: "log", tab: "Log", roles: OVERSEERS, draw: logPage },
  { name: "entry", roles: OVERSEERS, draw: entryPage },
  { name: "tamper", tab: "Tamper test", roles: OVERSEERS, draw: tamperPage },
];

const main = byId("main", HTMLElement);
const nav = byId("nav", HTMLElement);
const accountBox = byId("account", HTMLElement);

/** @type {AbortController | undefined} */
let signedIn;

/** @param {Account} account */
function showPage(account) {
  const [, name = "people", index] = /^#\/(\w+)(?:\/(\d{1,15}))?$/.exec(location.hash) ?? [];
  const tabs = PAGES.filter((page) => page.tab && may(account, ...page.roles)).map((page) =>
    h("a", { href: `#/${page.name}`, ariaCurrent: page.name === name ? "page" : null }, page.tab),
  );
  fill(nav, ...tabs, h("a", { href: "verify/" }, "Verifier"));
  const page = PAGES.find((other) => other.name === name);
  if (!page) {
    fill(main, heading("No such page", "Choose one from the menu."));
  } else if (may(account, ...page.roles)) {
    fill(main, ...page.draw(account, index === undefined ? undefined : Number(index)));
  } else {
    const roles = page.roles.join(" or ");
    fill(main, heading("Not for this token", `This page needs a token with the role ${roles}.`));
  }
  scrollTo(0, 0);
  const search = main.querySelector("[role=search]")?.querySelector("input");
  (search ?? main).focus({ preventScroll: true });
}

async function enter() {
  /** @type {Account} */
  const account = await get("whoami");
  signedIn = new AbortController();
  const { signal } = signedIn;
  addEventListener("hashchange", () => showPage(account), { signal });
  const ended = notice("wait", "You were signed out", "The token is no longer valid.");
  session.addEventListener("refused", () => showSignIn(ended), { signal });
  if (may(account, ...OVERSEERS)) {
    void listen(signal);
  }
  fill(
    accountBox,
    muted(quoted(account.name), account.tenant && " · ", account.tenant && quoted(account.tenant)),
    h("button", { className: "quiet", onclick: () => showSignIn() }, "Sign out"),
  );
  showPage(account);
}

/** @param {Child} [reason] */
function showSignIn(reason) {
  signedIn?.abort();
  setToken(null);
  const token = input({ type: "password", required: true });
  const output = stack(reason);
  const onsubmit = task(output, "You are not signed in", async () => {
    // Encoded, since a header cannot hold everything that gets pasted. A real token is unchanged.
    setToken(encodeURI(token.value.trim()));
    await enter().catch((error) => {
      setToken(null);
      const refused = error instanceof ApiError && error.status === 401;
      throw refused ? new Error("the server does not know this token") : error;
    });
    return [];
  });
  const form = h(
    "form",
    { className: "stack", onsubmit },
    field("Access token", token),
    h("button", { className: "primary" }, "Sign in"),
  );
  const where = muted(
    "Ask whoever runs Lethe for a token. On your own machine it is in the data folder, in ",
    h("code", {}, "tokens/admin"),
    ". It is kept until you close this tab.",
  );
  const verifier = muted(
    "Checking a certificate? ",
    h("a", { href: "verify/" }, "The verifier"),
    " needs no token.",
  );
  fill(nav);
  fill(accountBox);
  const title = heading(
    "Privacy console",
    "Erase what AI agents remember of a person, with proof.",
  );
  fill(
    main,
    h("div", { className: "stack narrow" }, title, card("Sign in", form, output, where), verifier),
  );
  token.focus();
}

if (hasToken()) {
  enter().catch((error) => showSignIn(failure("You are not signed in", error)));
} else {
  showSignIn();
}
