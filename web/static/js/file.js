// A file of the project, opened at a line.

import { get } from "./api.js";
import { el, showDialog } from "./dom.js";
import { code } from "./markdown.js";
import { state } from "./state.js";

export function placeButton(path, line) {
  const place = line ? `${path}:${line}` : path;
  return el("button.link.place", { onclick: () => showFile(place, path, line) }, place);
}

async function showFile(title, path, line) {
  let file;
  try {
    file = await get("file", { session: state.id, path, line: line ?? 1 });
  } catch (error) {
    return showDialog(title, el("p.banner.bad", error.message));
  }
  const { first, total, lines } = file;
  const last = first + lines.length - 1;
  const numbers = lines.map((_, index) =>
    el(first + index === line ? "div.current" : "div", String(first + index)),
  );
  showDialog(
    title,
    line > total && el("p.banner.warn", `The file has changed: it now ends at line ${total}.`),
    lines.length < total && el("p.muted", `Lines ${first} to ${last} of ${total}.`),
    el(
      "div.file",
      el("div.numbers", { "aria-hidden": "true" }, numbers),
      code(lines.join("\n"), path.split(/[./]/).pop()),
    ),
  );
  numbers[line - first]?.scrollIntoView({ block: "center" });
}
