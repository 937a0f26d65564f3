// The list of stored sessions, the terminal's included.

import { get } from "./api.js";
import { byId, count, el, folderName, reconcile } from "./dom.js";
import { showPane } from "./frame.js";
import { linkTo } from "./session.js";
import { onChange, reporting, state, update } from "./state.js";

const MAX_LISTED = 100;
const UNITS = { day: 86400, hour: 3600, minute: 60 };
const search = byId("search");
let found = null;
let seen = "";

export async function loadSessions() {
  const words = search.value;
  const sessions = await get("sessions", { search: words });
  if (words !== search.value) return;
  found = sessions;
  update();
}

function age(then) {
  const seconds = Date.now() / 1000 - then;
  const [unit, length] = Object.entries(UNITS).find(([, length]) => seconds >= length) ?? [];
  return unit ? `${count(Math.floor(seconds / length), unit)} ago` : "just now";
}

function drawItem(item, { id, latest, workspace, turns, updated, parent, running }) {
  const facts = [folderName(workspace), count(turns, "turn"), running ? "running" : age(updated)];
  const [link] = item.children;
  link.ariaCurrent = id === state.id ? "page" : null;
  link.children[0].textContent = latest || "No question yet";
  link.children[1].textContent = parent ? `${id} · fork of ${parent}` : id;
  link.children[2].textContent = facts.join(" · ");
}

function newItem({ id }) {
  const link = { href: linkTo(id), title: `Session ${id}`, onclick: () => showPane("chat") };
  return el("li", el("a", link, el("span.title"), el("span.name.muted"), el("span.muted")));
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(reporting(loadSessions), 150);
});

byId("new-session").addEventListener("click", () => {
  location.hash = "";
  showPane("chat");
  byId("message").focus();
});

onChange(() => {
  if (!found) return;
  const now = [state.id, state.live?.turn].join();
  // A failure shows in the banner by itself, and the list is loaded again shortly.
  if (now !== seen) loadSessions().catch(() => {});
  seen = now;
  const listed = found.slice(0, MAX_LISTED);
  const empty = search.value
    ? "No session matches."
    : "No sessions yet. Those from the terminal appear here too.";
  const note = !found.length
    ? empty
    : found.length > MAX_LISTED && `${found.length - MAX_LISTED} older ones. Search to find them.`;
  const items = reconcile(byId("session-list"), [
    ...listed.map((session) => [`${session.key} ${session.id}`, () => newItem(session)]),
    note && [note, () => el("li.note.muted", note)],
  ]);
  listed.forEach((session, index) => drawItem(items[index], session));
});
