// The open session's name and origin, and what can be done with it.

import { get, post } from "./api.js";
import { command } from "./composer.js";
import { byId, count, el, reconcile, showDialog, withCode } from "./dom.js";
import { linkTo, moveTo } from "./session.js";
import { onChange, state, update } from "./state.js";

/** A dialog that closes once its action is done, and shows a failure in place. */
function formDialog(title, content, buttons) {
  const failure = el("div", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await buttons[event.submitter.textContent]();
      byId("dialog").close();
    } catch (error) {
      failure.replaceChildren(el("p.banner.bad", el("span", withCode(error.message))));
    }
    form.ariaBusy = null;
  };
  const row = el("div.row", Object.keys(buttons).map((label) => el("button", label)));
  const form = el("form.asking", { onsubmit }, content, failure, row);
  showDialog(title, form);
  form.querySelector("input")?.select();
  form.querySelector("input")?.focus();
}

const field = (label, value = "") => {
  const input = el("input", { type: "text", required: "", spellcheck: "false", value });
  return [el("label", label, input), input];
};

function rename() {
  const [label, input] = field("Name", state.id);
  formDialog("Rename the session", [label, el("p.muted", "The terminal knows it by this name too.")], {
    Save: async () => {
      const { session } = await post("rename", { session: state.id, name: input.value.trim() });
      await moveTo(session, null);
    },
  });
}

function remove() {
  const { id, turns } = state.session;
  formDialog(`Delete session ${id}?`, el("p", `It has ${count(turns, "turn")}. Its forks stay.`), {
    "Delete for good": async () => {
      await post("delete", { session: id });
      await moveTo(null, `Session ${id} was deleted.`);
    },
  });
}

function exportSession() {
  const save = (format, ending) => async () => {
    const { text } = await get("export", { session: state.id, format });
    const href = URL.createObjectURL(new Blob([text, "\n"]));
    el("a", { href, download: `${state.id}.${ending}` }).click();
    // A browser reads the address after the click has returned.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const about = "Markdown is for reading. JSON can be replayed, and holds the parts of the project that were read.";
  formDialog("Export the session", el("p", about), {
    Markdown: save("markdown", "md"),
    JSON: save("json", "json"),
  });
}

byId("rename").addEventListener("click", rename);
byId("export").addEventListener("click", exportSession);
byId("delete").addEventListener("click", remove);
byId("undo").addEventListener("click", () => command("/undo"));
byId("retry").addEventListener("click", () => command("/retry"));
byId("pin").addEventListener("click", () => {
  const [label, input] = field("Path in the project");
  formDialog("Keep a file in every turn", label, { Pin: () => void command(`/pin ${input.value}`) });
});

const pinChip = (path) =>
  el(
    "li",
    el("code", path),
    el("button.link", { "aria-label": `Unpin ${path}`, onclick: () => command(`/unpin ${path}`) }, "✕"),
  );

onChange(() => {
  const { session, live, heldBy, gone, notice } = state;
  const dismiss = () => el("button", { onclick: () => update({ notice: null }) }, "Dismiss");
  reconcile(byId("notice"), [notice && [notice, () => el("p.banner.info", el("span", notice), dismiss())]]);
  reconcile(
    byId("pins"),
    (session?.pins ?? []).map((path) => [path, () => pinChip(path)]),
  );
  const isBusy = Boolean(live || heldBy || gone);
  byId("pin").disabled = isBusy;
  byId("heading").hidden = !session;
  if (!session) return;
  const { id, parent, latest, turns } = session;
  reconcile(byId("about"), [
    [`name ${id}`, () => el("h2", id)],
    parent && [`parent ${parent}`, () => el("span", "fork of ", el("a", { href: linkTo(parent) }, parent))],
    latest && [`latest ${latest}`, () => el("span.latest", latest)],
  ]);
  for (const name of ["rename", "delete"]) byId(name).disabled = isBusy;
  for (const name of ["undo", "retry"]) byId(name).disabled = isBusy || !turns;
  byId("export").disabled = gone;
});
