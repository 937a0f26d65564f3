// A file of the project, opened at a line.

import { get } from "./api.js";
import { el, showBeside, showDialog, unbroken, withCode } from "./dom.js";
import { code } from "./markdown.js";
import { state } from "./state.js";

export const placeOf = ({ path, line }) => (line ? `${path}:${line}` : path);

/** It wraps after a slash, where it can. */
export const placeLabel = (place) =>
  placeOf(place)
    .split(/(?<=\/)/)
    .map((part) => [unbroken(part), el("wbr")]);

export const languageOf = (path) => path.split(/[./]/).pop();

/** `place` is a source or a finding of that turn. */
export const placeButton = (place, turn) =>
  el("button.link.place", { onclick: () => showFile(place, turn) }, placeLabel(place));

/** `beside` leaves the answer in view. `length` lines are marked. */
export async function showFile(place, turn, { beside = false, length = 1 } = {}) {
  const show = (...content) => (beside ? showBeside : showDialog)(placeOf(place), ...content);
  const { path, line } = place;
  let file;
  try {
    file = await get("file", { session: state.id, path, ...(line && { line, turn }) });
  } catch (error) {
    return show(el("p.banner.bad", el("span", withCode(error.message))));
  }
  const { first, total, lines, note } = file;
  const isMarked = (number) => line && file.line && number >= file.line && number < file.line + length;
  const numbers = lines.map((_, index) =>
    el(isMarked(first + index) ? "div.current" : "div", String(first + index)),
  );
  const warning = note ?? (line > total && `The file ends at line ${total}.`);
  show(
    warning && el("p.banner.warn.staying", warning),
    lines.length < total && el("p.muted", `Lines ${first} to ${first + lines.length - 1} of ${total}.`),
    el(
      "div.file",
      el("div.numbers", { "aria-hidden": "true" }, numbers),
      code(lines.join("\n"), languageOf(path)),
    ),
  );
  numbers[(file.line ?? line) - first]?.scrollIntoView({ block: "center" });
}
