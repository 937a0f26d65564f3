// Findings as tables. Lists of uses and of commits have their own, whose rows open.

import { get } from "./api.js";
import { el, showBeside, unbroken, withCode } from "./dom.js";
import { languageOf, placeButton, placeLabel, showFile } from "./file.js";
import { code, markdown } from "./markdown.js";
import { state } from "./state.js";

const use = (title) => ({
  columns: [title, "In", "Code"],
  cells: (found) => [opener(placeLabel(found)), found.name, code(found.detail, languageOf(found.path))],
  open: (found, turn) => showFile(found, turn, { beside: true }),
});
const LISTS = {
  reference: use("Use"),
  possible_reference: use("Possible use"),
  commit: {
    columns: ["Commit", "Date and message"],
    cells: ({ name, detail }) => [opener(name), detail],
    open: showCommit,
  },
};

export function findings(found, turn) {
  const groups = Map.groupBy(found, ({ kind, name, path }) =>
    (kind === "commit" ? name : path) && Object.hasOwn(LISTS, kind) ? kind : "",
  );
  const tables = [...groups].map(([kind, group]) => (kind ? list(LISTS[kind], group, turn) : facts(group, turn)));
  return el("div.tables", tables);
}

function facts(found, turn) {
  const rows = found.map((one) =>
    el(
      "tr",
      el("th", { scope: "row" }, one.kind.replaceAll("_", " ")),
      el("td", one.name && el("code", unbroken(one.name)), markdown(one.detail)),
      el("td", one.path && placeButton(one, turn)),
    ),
  );
  return table("facts", ["Kind", "Finding", "Place"], rows);
}

/** A click anywhere on a row opens it. Its button is there for the keyboard. */
function list({ columns, cells, open }, found, turn) {
  const rows = found.map((one) =>
    el(
      "tr",
      { onclick: () => getSelection().isCollapsed && open(one, turn) },
      cells(one).map((cell) => el("td", cell)),
    ),
  );
  return table("list", columns, rows);
}

function opener(label) {
  return el("button.link.place", label);
}

function table(kind, columns, rows) {
  const head = el("tr", columns.map((title) => el("th", { scope: "col" }, title)));
  return el(`table.findings.${kind}`, el("thead", head), el("tbody", rows));
}

async function showCommit({ name }, turn) {
  const title = `Commit ${name}`;
  try {
    const commit = await get("commit", { session: state.id, turn, commit: name });
    showBeside(
      title,
      el("p", el("strong", commit.subject)),
      el("p.muted", `${commit.author} · ${commit.date}`),
      commit.body && el("pre", commit.body),
      commit.change && code(commit.change, "diff"),
      commit.files.trim() && el("pre", commit.files),
    );
  } catch (error) {
    showBeside(title, el("p.banner.bad", el("span", withCode(error.message))));
  }
}
