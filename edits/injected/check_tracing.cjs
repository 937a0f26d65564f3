// As check_tracing.py, for the tests of node:test, Jest, Vitest and runners that print TAP.
"use strict";

// The runner's own process runs no test, and has no inspector.
if (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT) return;

const fs = require("node:fs");
const inspector = require("node:inspector");
const { SourceMap } = require("node:module");
const { sep } = require("node:path");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");

const FAILING = new Set(JSON.parse(process.env.CHECK_TRACED_TESTS));
const ROOT = fs.realpathSync(process.env.PWD) + sep;
const TEST_FILE = /(^|[/._-])(tests?|spec)[/._-]/;
const MAX_LINES = 3000;

const session = new inspector.Session();
const runs = [];
/** The project's scripts by their id, each with its path, its source map's URL and `starts` once they are needed. */
const scripts = new Map();
let newestContext;

/** A session on its own thread answers at once. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

/** Where each line's code begins in what Node runs, and that line's number in the file. */
function startsOf(scriptId, { path, mapUrl }) {
  const source = ask("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
  const inline = /^data:.*?base64,(.*)/.exec(mapUrl);
  // A map that the file holds itself leads to another file.
  const isCompiled = inline && !fs.readFileSync(ROOT + path, "utf8").includes(inline[1]);
  const map = isCompiled && new SourceMap(JSON.parse(Buffer.from(inline[1], "base64").toString()));
  const starts = [];
  let offset = 0;
  source.split("\n").forEach((text, index) => {
    const column = text.search(/\w/);
    const entry = map ? map.findEntry(index, column) : { generatedLine: index, originalLine: index };
    if (column >= 0 && entry.generatedLine === index && entry.originalLine >= 0)
      starts.push([offset + column, entry.originalLine + 1]);
    offset += text.length + 1;
  });
  return starts;
}

/** The lines that have run since the last call, as `path:line`. */
function takeLines() {
  const lines = new Set();
  for (const { scriptId, functions } of ask("Profiler.takePreciseCoverage")?.result ?? []) {
    const script = scripts.get(scriptId);
    if (!script) continue;
    // An inner range comes after the one that holds it, and overrides it.
    const ranges = functions.flatMap((one) => one.ranges).reverse();
    for (const [at, line] of (script.starts ??= startsOf(scriptId, script)))
      if (ranges.find((range) => range.startOffset <= at && at < range.endOffset)?.count)
        lines.add(`${script.path}:${line}`);
  }
  return [...lines];
}

function note(hasFailed) {
  const lines = takeLines();
  // Several assertions may look at what one call gave.
  if (lines.length) runs.push({ lines, hasFailed });
  else if (runs.length) runs.at(-1).hasFailed ||= hasFailed;
}

function report() {
  const [failing, passing] = [new Map(), new Map()];
  for (const { lines, hasFailed } of runs)
    for (const line of lines) {
      const counts = hasFailed ? failing : passing;
      counts.set(line, (counts.get(line) ?? 0) + 1);
    }
  const count = runs.filter((run) => run.hasFailed).length;
  const ochiai = [...failing].map(([place, n]) => [place, n / Math.sqrt(count * (n + (passing.get(place) ?? 0)))]);
  const scores = {};
  for (const [place, score] of ochiai.sort((one, other) => other[1] - one[1]).slice(0, MAX_LINES)) {
    const [, path, line] = place.match(/(.*):(\d+)$/);
    (scores[path] ??= {})[line] = Number(score.toFixed(3));
  }
  runs.length = 0;
  if (count) fs.writeSync(1, `\ntraced-lines ${JSON.stringify(scores)}\n`);
}

/** Jest's and Vitest's hooks exist only from the moment that a test file is loaded. Their workers never exit in peace. */
function hookInto(file) {
  const { afterAll, afterEach, beforeEach, expect } = globalThis.__vitest_index__ ?? newestContext ?? {};
  if (expect?.getState?.().testPath !== file) return;
  beforeEach(() => void takeLines());
  afterEach(() => note(FAILING.has(expect.getState().currentTestName)));
  afterAll(report);
}

session.connect();
session.on("Debugger.scriptParsed", ({ params: { scriptId, url, sourceMapURL } }) => {
  const file = url.startsWith("file:") ? fileURLToPath(url) : url;
  if (!file.startsWith(ROOT) || file.includes("node_modules") || !fs.existsSync(file)) return;
  hookInto(file);
  const path = file.slice(ROOT.length);
  if (!TEST_FILE.test(path)) scripts.set(scriptId, { path, mapUrl: sourceMapURL });
});
ask("Debugger.enable");
ask("Debugger.setSkipAllPauses", { skip: true });
ask("Profiler.enable");
ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

const { createContext } = vm;
vm.createContext = (...given) => (newestContext = createContext(...given));

if (process.env.NODE_TEST_CONTEXT) {
  const { afterEach, beforeEach } = require("node:test");
  beforeEach(() => void takeLines());
  afterEach((test) => note(FAILING.has(test.name)));
} else {
  const write = process.stdout.write;
  process.stdout.write = function (text, ...rest) {
    if (/^TAP version/.test(text)) takeLines();
    if (/^(not )?ok \d/.test(text)) note(String(text).startsWith("not"));
    return write.call(this, text, ...rest);
  };
}
process.on("exit", report);
