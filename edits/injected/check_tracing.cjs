// As check_tracing.py, for tests that Node runs untransformed: those of node:test, and of runners that print TAP.
"use strict";

// The runner's own process runs no test, and has no inspector.
if (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT) return;

const fs = require("node:fs");
const inspector = require("node:inspector");
const { sep } = require("node:path");
const { fileURLToPath } = require("node:url");

const FAILING = new Set(JSON.parse(process.env.CHECK_TRACED_TESTS));
const ROOT = fs.realpathSync(process.env.PWD) + sep;
const NOT_SOURCE = /node_modules|(^|[/._-])(tests?|spec)[/._-]/;
const MAX_LINES = 3000;

const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

const runs = [];
const startsByFile = new Map();

/** Where each line's code begins. */
function startsOf(file) {
  if (!startsByFile.has(file)) {
    const starts = [];
    let offset = 0;
    fs.readFileSync(file, "utf8").split("\n").forEach((text, index) => {
      const column = text.search(/\w/);
      if (column >= 0) starts.push([offset + column, index + 1]);
      offset += text.length + 1;
    });
    startsByFile.set(file, starts);
  }
  return startsByFile.get(file);
}

/** The lines that have run since the last call, as `path:line`. */
function takeLines() {
  const lines = [];
  session.post("Profiler.takePreciseCoverage", (error, { result = [] } = {}) => {
    for (const { url, functions } of result) {
      const file = url.startsWith("file:") ? fileURLToPath(url) : url;
      if (!file.startsWith(ROOT) || NOT_SOURCE.test(file.slice(ROOT.length)) || !fs.existsSync(file)) continue;
      // An inner range comes after the one that holds it, and overrides it.
      const ranges = functions.flatMap((one) => one.ranges).reverse();
      for (const [at, line] of startsOf(file))
        if (ranges.find((range) => range.startOffset <= at && at < range.endOffset)?.count)
          lines.push(`${file.slice(ROOT.length)}:${line}`);
    }
  });
  return lines;
}

function note(hasFailed) {
  const lines = takeLines();
  // Several assertions may look at what one call gave.
  if (lines.length) runs.push({ lines, hasFailed });
  else if (runs.length) runs.at(-1).hasFailed ||= hasFailed;
}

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

process.on("exit", () => {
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
  if (count) fs.writeSync(1, `\ntraced-lines ${JSON.stringify(scores)}\n`);
});
