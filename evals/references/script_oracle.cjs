// A sample of a project's definitions, with their references as TypeScript's language service finds them.
// Reads {typescript, root, files, sources, count} from standard input.
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const { typescript, root, files, sources, count } = JSON.parse(fs.readFileSync(0, "utf8"));
const ts = require(typescript);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => files.map((file) => path.join(root, file)),
  getScriptVersion: () => "0",
  getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(ts.sys.readFile(file) ?? ""),
  getCurrentDirectory: () => root,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getCompilationSettings: () => ({
    allowJs: true,
    esModuleInterop: true,
    jsx: ts.JsxEmit.Preserve,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    target: ts.ScriptTarget.ESNext,
    types: [],
  }),
});
const program = service.getProgram();
const isImport = (node) => node.initializer && /^require\(/.test(node.initializer.getText());
const isDeclaration = (node) =>
  ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node) || ts.isClassElement(node) ||
  ts.isTypeElement(node) || (ts.isVariableDeclaration(node) && !isImport(node));

function* definitions(nodes, owner) {
  for (const node of nodes) {
    if (ts.isVariableStatement(node)) yield* definitions(node.declarationList.declarations, owner);
    if (!isDeclaration(node) || !node.name || !ts.isMemberName(node.name)) continue;
    const name = owner + node.name.text.replace("#", "");
    yield { name, node: node.name };
    if (node.members) yield* definitions(node.members, `${name}.`);
  }
}

// To TypeScript, `module.exports = { name }` and `const { name } = require(…)` each start a new symbol,
// so it is asked again there.
const passesOn = ({ parent }) =>
  (ts.isShorthandPropertyAssignment(parent) &&
    /^(module\.exports\s*=|export default)/.test(parent.parent.parent.getText())) ||
  (ts.isBindingElement(parent) && isImport(parent.parent.parent));

function references(node, found = new Map()) {
  for (const entry of service.getReferencesAtPosition(node.getSourceFile().fileName, node.getStart()) ?? []) {
    const file = program.getSourceFile(entry.fileName);
    const relative = path.relative(root, entry.fileName);
    const token = ts.getTouchingPropertyName(file, entry.textSpan.start);
    const defines = token.parent && token.parent.name === token && isDeclaration(token.parent);
    // Comments are left out of references on purpose.
    if (!files.includes(relative) || defines || ts.findAncestor(token, ts.isJSDoc)) continue;
    const line = file.getLineAndCharacterOfPosition(entry.textSpan.start).line + 1;
    const place = `${relative}:${entry.textSpan.start}`;
    if (found.has(place)) continue;
    found.set(place, [relative, line]);
    if (token.parent && passesOn(token)) references(token, found);
  }
  return [...found.values()];
}

const shuffled = (one) => crypto.hash("sha256", `${one.path} ${one.name}`);
const symbols = sources
  .filter((file) => files.includes(file))
  .flatMap((file) => [...definitions(program.getSourceFile(path.join(root, file)).statements, "")].map((one) => ({ ...one, path: file })))
  .sort((one, other) => shuffled(one).localeCompare(shuffled(other)));
const chosen = new Map();
for (const { path: file, name, node } of symbols) {
  if (chosen.size === count) break;
  const found = references(node);
  if (found.length) chosen.set(`${file} ${name}`, { path: file, name, references: found });
}
console.log(JSON.stringify([...chosen.values()]));
