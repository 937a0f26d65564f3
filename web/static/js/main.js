// Starts the page. Each module that is imported draws its own part.

import { get, patiently } from "./api.js";
import { allowSending, loadModels, recoverUnsent } from "./composer.js";
import { byId } from "./dom.js";
import "./frame.js";
import "./graph.js";
import "./heading.js";
import "./inspector.js";
import "./replay.js";
import { open, refresh } from "./session.js";
import { loadSessions } from "./sessions.js";
import { reporting, state, update } from "./state.js";
import "./transcript.js";

const MILLISECONDS_BETWEEN_REFRESHES = 3000;

const openLinked = reporting(() => open(new URLSearchParams(location.hash.slice(1)).get("session")));

async function keepFresh() {
  // A failure here is not the user's doing: a lost connection has its own banner, and the next round tries again.
  if (!document.hidden) await Promise.allSettled([refresh(), loadSessions()]);
  setTimeout(keepFresh, MILLISECONDS_BETWEEN_REFRESHES);
}

recoverUnsent();
reporting(async () => {
  const setup = await patiently(() => get("setup"));
  update({ setup });
  addEventListener("hashchange", openLinked);
  byId("message").focus();
  await openLinked();
  allowSending();
  keepFresh();
  await patiently(loadModels).catch(({ message }) => update({ problem: state.problem ?? message }));
})();
