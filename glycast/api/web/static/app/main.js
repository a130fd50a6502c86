// Start-up: the login, and then whichever page the address names.

import { isUnreachable } from "./api.js";
import { every, SECOND } from "./clock.js";
import { renew } from "./live/push.js";
import { loginPage } from "./login.js";
import { forgetLogin, rememberLogin, setClockFromLastLogin } from "./offline/last-login.js";
import { failureOrOfflineLog } from "./offline/log.js";
import { outboxNotes } from "./offline/notes.js";
import { sendOutbox } from "./offline/outbox.js";
import { closePages, showPage } from "./router.js";
import { loadSession, logInWithToken, session } from "./session.js";
import { fill, h } from "./ui/dom.js";
import { notice } from "./ui/parts.js";

const root = document.getElementById("app");
const RETRY_EVERY = 5 * SECOND;
// What was last set up on this device, and the page that stands in while there is no connection.
let settledFor = null;
let offline = null;

function askToLogIn(options) {
  closePages();
  forgetLogin();
  settledFor = null;
  document.title = "Log in · Glycast";
  fill(root, loginPage({ ...options, onDone: showPages }));
  root.querySelector("form").elements[options.email ? "password" : "email"].focus();
}

/** What a login link brought. It is taken out of the address, and so out of the history. */
function takeLink() {
  if (!/^#(login|email)=/.test(location.hash)) return null;
  const link = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", "/");
  return link;
}

function showPages() {
  settleIn();
  return showPage(root);
}

/** Whatever fails here is tried again with the next round. */
function settleIn() {
  if (!session) return;
  sendOutbox();
  const login = JSON.stringify([session.user, session.patients]);
  if (login === settledFor) return;
  settledFor = login;
  Promise.all([rememberLogin(), renew()]).catch((problem) => {
    if (isUnreachable(problem)) settledFor = null;
  });
}

function showOffline(problem) {
  offline = new AbortController();
  setClockFromLastLogin();
  fill(
    root,
    h(
      "main.gate",
      isUnreachable(problem) &&
        notice("warning", "With no connection, no glucose is shown and no alerts arrive here."),
      h("div.alert-bar", outboxNotes(offline.signal)),
      failureOrOfflineLog(problem),
    ),
  );
  every(RETRY_EVERY, offline.signal, async () => {
    const isBack = await loadSession().then(
      () => true,
      () => false,
    );
    if (isBack && !document.querySelector("dialog[open], textarea:valid")) location.reload();
  });
}

async function start() {
  offline?.abort();
  const link = takeLink();
  try {
    if (link?.email) return askToLogIn(link);
    if (link) closePages();
    if (link) await logInWithToken(link.login);
    else if (!session) await loadSession();
  } catch (problem) {
    if (problem.status === 401) return askToLogIn({ message: "That login link no longer works." });
    return showOffline(problem);
  }
  const isForApp = new URLSearchParams(location.search).has("token");
  const message = isForApp && "This address is for a follower app. In a browser, log in instead.";
  return session ? showPages() : askToLogIn({ message });
}

every(RETRY_EVERY, new AbortController().signal, settleIn);
addEventListener("online", settleIn);
addEventListener("hashchange", start);
addEventListener("loggedout", () =>
  askToLogIn({ message: "You have been logged out. This page shows no alerts until you log in." }),
);
start();
