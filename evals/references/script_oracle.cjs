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

// Comments are left out of references on purpose, and definitions are listed apart.
const isUse = (token) =>
  files.includes(path.relative(root, token.getSourceFile().fileName)) &&
  !(token.parent?.name === token && isDeclaration(token.parent)) &&
  !ts.findAncestor(token, ts.isJSDoc);
const tokenOf = (entry) => ts.getTouchingPropertyName(program.getSourceFile(entry.fileName), entry.textSpan.start);
const ask = (question, token) => (service[question](token.getSourceFile().fileName, token.getStart()) ?? []).map(tokenOf);

function placeOf(token) {
  const file = token.getSourceFile();
  return [path.relative(root, file.fileName), file.getLineAndCharacterOfPosition(token.getStart()).line + 1];
}

function* namesLike(name, node) {
  if (ts.isMemberName(node) && node.text === name.text) yield node;
  const children = [];
  ts.forEachChild(node, (child) => void children.push(child));
  for (const child of children) yield* namesLike(name, child);
}

// "Find references" stops at `module.exports = { name }`, but "go to definition" crosses it from the other side.
function leadingHere(name, references) {
  const exported = references.filter(({ parent }) =>
    parent && ts.isShorthandPropertyAssignment(parent) &&
    /^(module\.exports\s*=|export default)/.test(parent.parent.parent.getText()));
  return files
    .map((file) => program.getSourceFile(path.join(root, file)))
    .filter((file) => file?.text.includes(name.text))
    .flatMap((file) => [...namesLike(name, file)])
    .filter((token) => isUse(token) && !references.includes(token))
    .filter((token) => ask("getDefinitionAtPosition", token).some((one) => one === name || exported.includes(one)));
}

const shuffled = (one) => crypto.hash("sha256", `${one.path} ${one.name}`);
const symbols = sources
  .filter((file) => files.includes(file))
  .flatMap((file) => [...definitions(program.getSourceFile(path.join(root, file)).statements, "")].map((one) => ({ ...one, path: file })))
  .sort((one, other) => shuffled(one).localeCompare(shuffled(other)));
const chosen = new Map();
for (const { path: file, name, node } of symbols) {
  if (chosen.size === count) break;
  const found = ask("getReferencesAtPosition", node).filter(isUse);
  if (!found.length) continue;
  const further = leadingHere(node, found);
  chosen.set(`${file} ${name}`, { path: file, name, references: found.map(placeOf), further: further.map(placeOf) });
}
console.log(JSON.stringify([...chosen.values()]));
