// Start-up: the login, and then whichever page the address names.

import { loginPage } from "./login.js";
import { closePages, showPage } from "./router.js";
import { loadSession, logInWithToken, session } from "./session.js";
import { fill, h } from "./ui/dom.js";
import { failure } from "./ui/parts.js";

const root = document.getElementById("app");

function askToLogIn(options) {
  closePages();
  document.title = "Log in · Glycast";
  fill(root, loginPage({ ...options, onDone: () => showPage(root) }));
  root.querySelector(options.email ? "[name=password]" : "[name=email]").focus();
}

/** What a login link brought. It is taken out of the address, and so out of the history. */
function takeLink() {
  if (!/^#(login|email)=/.test(location.hash)) return null;
  const link = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", "/");
  return link;
}

async function start() {
  const link = takeLink();
  try {
    if (link?.email) return askToLogIn(link);
    if (link) closePages();
    if (link) await logInWithToken(link.login);
    else if (!session) await loadSession();
  } catch (problem) {
    if (problem.status === 401) return askToLogIn({ message: "That login link no longer works." });
    return fill(root, h("main.gate", failure(problem)));
  }
  const isForApp = new URLSearchParams(location.search).has("token");
  const message = isForApp && "This address is for a follower app. In a browser, log in instead.";
  return session ? showPage(root) : askToLogIn({ message });
}

addEventListener("hashchange", start);
addEventListener("loggedout", () =>
  askToLogIn({ message: "You have been logged out. This page shows no alerts until you log in." }),
);
start();
