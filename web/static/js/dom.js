// Building elements. Strings only ever become text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

/** `el("p.note", { onclick }, "text", child)`. The attributes are optional, and empty children are dropped. */
export function el(name, ...rest) {
  return build(name, (tag) => document.createElement(tag), rest);
}

export function svg(name, ...rest) {
  return build(name, (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), rest);
}

function build(name, create, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  element.append(...rest.flat(Infinity).filter(Boolean));
  return element;
}

const keys = new WeakMap();

/** Give `parent` these `[key, build]` parts. One whose key it has is kept, with its focus and what is unfolded. */
export function reconcile(parent, parts) {
  const old = new Map([...parent.children].map((child) => [keys.get(child), child]));
  const children = parts.filter(Boolean).map(([key, build]) => {
    const child = old.get(key) ?? build();
    old.delete(key);
    keys.set(child, key);
    return child;
  });
  for (const child of old.values()) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  return children;
}

/** A fold whose content is built when it is first opened. */
export function fold(name, summary, content) {
  const details = el(`details${name}`, el("summary", summary));
  details.addEventListener(
    "toggle",
    async () => details.append(...[await content()].flat().filter(Boolean)),
    {
      once: true,
    },
  );
  return details;
}

export function showDialog(title, ...content) {
  fillDialog(title, content, "").showModal();
}

/** The dialog takes the graph's place, and the rest of the page stays in use. */
export function showBeside(title, ...content) {
  const opener = document.activeElement;
  fillDialog(title, content, "beside").show();
  // The chat has less room now.
  opener?.scrollIntoView({ block: "nearest" });
}

function fillDialog(title, content, kind) {
  const [dialog, opener] = [byId("dialog"), document.activeElement];
  dialog.close();
  // Closing has moved the focus, and the dialog gives it back to whatever has it when it opens.
  opener?.focus({ preventScroll: true });
  dialog.className = kind;
  byId("dialog-title").textContent = title;
  byId("dialog-body").replaceChildren(...content.filter(Boolean));
  return dialog;
}

/** A message's `code` as code. The rest stays as it is written. */
export const withCode = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));

/** A place such as `app.py:816` may wrap, but never inside its number. */
export const unbroken = (text) =>
  text.split(/(:\d{1,9}(?:-\d{1,9})?)/).map((part, index) => (index % 2 ? el("span.whole", part) : part));

export function textNodes(element) {
  const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const folderName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

export function describeUsage(usage) {
  const { model_calls: calls, prompt_tokens: read, cached_tokens: cached, output_tokens: written, seconds } = usage;
  const time = seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
  const tokens = `${count(read, "token")} in${cached ? ` (${cached} cached)` : ""}, ${written} out`;
  // A call that was stopped, or failed, has no count.
  return [calls ? count(calls, "model call") : "no model call", read && tokens, time].filter(Boolean).join(" · ");
}
