import json

import pytest

from support.dependencies import findings, node_module, package_json, problems
from support.file_tools import link


def test_built_ins_mapped_imports_and_subpaths_are_not_missing(project):
    source = "".join(
        f'import "{name}";\n'
        for name in ("node:test", "fs/promises", "#db", "@x/ui/button", "dayjs/plugin/utc")
    )
    root = project({"package.json": package_json("@x/ui", imports={"#db": "./db.js"}), "src/a.js": source})
    assert problems(root) == {"missing": "dayjs"}
    [missing] = findings(root, "missing")
    assert (missing["path"], missing["line"]) == ("src/a.js", 5)


def test_a_commented_tsconfig_inherits_its_aliases(project):
    root = project(
        {
            "package.json": package_json(),
            "tsconfig.json": '{\n  // shared\n  "extends": "./config/base", /* more */\n}',
            "config/base.json": '{"compilerOptions": {"baseUrl":"../src","paths":{"@core/*":["core/*"]}}}',
            "src/main.ts": 'import "@core/a";\nimport "widgets/b";\nimport "gadgets/c";',
            "src/core/a.ts": "",
            "src/widgets/b.tsx": "",
        }
    )
    assert problems(root) == {"missing": "gadgets"}


def test_types_packages_serve_type_imports_only(project):
    root = project(
        {
            "package.json": package_json(dev="@types/estree @types/express @types/node"),
            "a.ts": 'import type { Node } from "estree";\nimport express from "express";',
        }
    )
    assert problems(root) == {"missing": "express"}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.js", "\nconst a = require('ms')", 2),
        ("a.js", "require(`ms`)", 1),
        ("a.mjs", "await import(/* chunk */ 'ms')", 1),
        ("a.js", "export * as a from 'ms'", 1),
        ("a.js", "import {\n  a,\n} from 'ms/deep.js'", 3),
        ("a.js", "import a from 'ms' with { type: 'json' }", 1),
        ("a.js", "require.resolve('ms')", 1),
        ("a.js", "import a from 'ms?raw'", 1),
        ("a.js", "require('ms!./a.css')", 1),
        ("a.js", "// @flow\nimport a from 'ms'\nconst b: ?string = a", 2),
        ("a.jsx", "import a from 'ms'\nconst b = <p>don't import x from 'no'</p>", 1),
        ("a.ts", "import a = require('ms')", 1),
        ("a.ts", "export type * from 'ms'\ninterface A<in out T> {}", 1),
        ("a.tsx", "import { type A } from 'ms'\nconst b = <T,>(a: T) => <i />", 1),
        (
            "a.vue",
            "<template/>\n<!-- <script>import 'no'</script> -->\n<script>\nimport 'ms'\n</script>",
            4,
        ),
        (
            "a.vue",
            '<script setup lang="ts" generic="T extends A<B>">\nimport a from "ms"\nlet b: T\n</script>',
            2,
        ),
        (
            "a.svelte",
            "<script module>\nlet a\n</script>\n<script>\nimport 'ms'\n</script>\n{#if a < 1}x{/if}",
            5,
        ),
        ("a.astro", "---\nimport a from 'ms'\n---\n<p/>", 2),
        ("bin/tool", "#!/usr/bin/env node\nrequire('ms')", 2),
        ("test/unit/a.js", "const a = require('ms')\ndescribe('a', a)", 1),
    ],
)
def test_every_form_of_import_is_found_with_its_line(project, path, text, line):
    root = project({"package.json": package_json(), path: text})
    assert problems(root) == {"missing": "ms"}
    assert [(one["path"], one["line"]) for one in findings(root, "missing")] == [(path, line)]


@pytest.mark.parametrize(
    "text",
    [
        "// import a from 'debug'",
        "/* const a = require('debug') */",
        "const a = \"import a from 'debug'\"",
        "const a = `require('debug')`",
        "log.level = 'debug'",
        "export default 'debug'",
    ],
)
def test_comments_and_strings_are_not_imports(project, text):
    assert problems(project({"package.json": package_json("debug"), "a.js": text})) == {"unused": "debug"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "try { require('fsevents') } catch {}\nimport('chalk').catch(() => null)"},
        {
            "a.js": "import '$app/paths'; import '~/a'; import '@/b'; import 'virtual:c'; import 'https://d/e.js'"
        },
        {"a.js": "import 'demo/itself'"},
        {"a.js": "import '@lib/a'", "vite.config.js": "export default { resolve: { alias: { '@lib': x } } }"},
        {
            "a.js": "import 'ui'",
            "vite.config.ts": "export default { alias: [{ find: 'ui', replacement: x }] }",
        },
        {"a.js": "import 'ui/a'", "jest.config.json": '{"moduleNameMapper": {"^ui/(.*)$": "src/$1"}}'},
        {
            "a.js": "import 'ui/a'",
            "jsconfig.json": '{"compilerOptions": {"baseUrl": "."}}',
            "ui/a/index.js": "",
        },
        {
            "examples/a.js": "import 'express'",
            "test/fixtures/a.js": "import 'x'; )",
            "dist/a.js": "import 'y'",
        },
        {"test/cycle/input.js": "require('made-up')"},
        {"examples/a/package.json": package_json("koa"), "examples/a/a.js": "import 'express'"},
    ],
)
def test_imports_that_need_no_declaration(project, files):
    assert problems(project({"package.json": package_json(), **files})) == {}


def test_a_file_inside_a_built_ins_namesake_needs_that_package(project):
    root = project({"package.json": package_json(), "a.js": "import 'util/util.js'; import 'path/posix'"})
    assert problems(root) == {"missing": "util"}


def test_a_file_that_a_script_runs_is_no_test_input(project):
    manifest = package_json(scripts={"test": "node test/types/a.js"})
    assert problems(project({"package.json": manifest, "test/types/a.js": "import 'ms'"})) == {
        "missing": "ms"
    }


def test_a_catch_all_alias_hides_no_package_and_a_circle_of_configs_ends(project):
    config = '{"extends": "./tsconfig.json", "compilerOptions": {"paths": {"*": ["types/*"]}}}'
    root = project({"package.json": package_json(), "tsconfig.json": config, "a.ts": "import 'ms'"})
    assert problems(root) == {"missing": "ms"}


@pytest.mark.parametrize(
    ("names", "fields", "files"),
    [
        ("rimraf typescript", {"scripts": {"build": "rimraf dist && tsc -p ."}}, {}),
        ("mocha ts-node", {"scripts": {"test": "./node_modules/.bin/mocha -r ts-node/register"}}, {}),
        ("docsify-cli @a/pack", {"scripts": {"docs": "CI=1 docsify serve && pack"}}, {}),
        ("prettier", {}, {".prettierrc": "{}"}),
        ("lint-staged prettier", {"lint-staged": {"*.js": "prettier -w"}}, {}),
        ("eslint eslint-plugin-vue eslint-config-x", {}, {".eslintrc.yml": "extends: [x, plugin:vue/base]"}),
        ("@typescript-eslint/eslint-plugin", {"eslintConfig": {"plugins": ["@typescript-eslint"]}}, {}),
        ("@babel/core @babel/preset-env babel-plugin-a", {}, {".babelrc": '["@babel/env", "a"]'}),
        ("jest jest-environment-jsdom", {"jest": {"testEnvironment": "jsdom"}}, {}),
        ("postcss autoprefixer", {}, {"postcss.config.js": "module.exports = {plugins: {autoprefixer: {}}}"}),
        ("wrangler", {}, {".github/workflows/ci.yml": "steps:\n  - run: npx wrangler deploy"}),
        ("react", {}, {"a.jsx": "export const a = <p />"}),
        ("next react react-dom", {"scripts": {"dev": "next dev"}}, {}),
        ("vue sass", {}, {"a.vue": '<style lang="scss"></style>'}),
        ("svelte", {}, {"a.svelte": "<p>a</p>"}),
        ("bootstrap", {}, {"a.css": '@import "bootstrap/dist/a.css";'}),
        ("ejs", {}, {"a.js": "app.set('view engine', 'ejs')"}),
        ("pino-pretty", {}, {"a.js": "log({ target: 'pino-pretty' })"}),
        ("dayjs", {}, {"a.js": "require(`dayjs/locale/${name}`)"}),
        ("buffer", {}, {"a.js": "require('buffer/')"}),
        ("pg", {"imports": {"#db": {"node": "pg"}}}, {"a.js": "import '#db'"}),
        ("@a/b @types/a__b", {}, {"a.js": "/** @type {import('@a/b').C} */"}),
        ("tool", {"scripts": {"a": "other"}}, node_module("tool", bin={"other": "cli.js"})),
        (
            "a b",
            {},
            {"a.js": "import 'a'", **node_module("a", peerDependencies={"b": "1"}), **node_module("b")},
        ),
    ],
)
def test_packages_in_use_without_an_import(project, names, fields, files):
    root = project({"package.json": package_json(dev=f"{names} left-pad", **fields), **files})
    assert [one["name"] for one in findings(root, "unused")] == ["left-pad"]


def test_mentions_that_are_no_use(project):
    root = project(
        {
            "package.json": package_json("lodash eslint-plugin-vue @types/koa", keywords=["lodash"]),
            "README.md": "lodash",
            "Makefile": "# lodash\nsetup:\n\tnpm install lodash\n",
            "vite.config.js": "export default { plugins: [vue()] } // lodash",
        }
    )
    assert problems(root) == {"unused": "@types/koa eslint-plugin-vue lodash"}


@pytest.mark.parametrize(
    ("marker", "fields", "add", "remove"),
    [
        ("package-lock.json", {}, "npm install --save-dev ms", "npm uninstall a"),
        ("pnpm-lock.yaml", {}, "pnpm add --save-dev ms", "pnpm remove a"),
        ("yarn.lock", {}, "yarn add --dev ms", "yarn remove a"),
        ("yarn.lock", {"packageManager": "pnpm@9.0.0"}, "pnpm add --save-dev ms", "pnpm remove a"),
    ],
)
def test_fixes_use_the_projects_own_manager(project, marker, fields, add, remove):
    root = project({"package.json": package_json("a", **fields), marker: "", "a.test.js": "import 'ms'"})
    assert f"`{add}`" in findings(root, "missing")[0]["detail"]
    [unused] = findings(root, "unused")
    assert f"`{remove}`" in unused["detail"]
    assert (unused["path"], unused["line"]) == ("package.json", 4)


def test_a_name_stays_one_word_in_its_fix(project):
    root = project({"package.json": json.dumps({"dependencies": {"a; touch b": "1"}})})
    assert "`npm uninstall 'a; touch b'`" in findings(root, "unused")[0]["detail"]


def test_a_backtick_does_not_end_a_fix(project):
    root = project({"package.json": json.dumps({"dependencies": {"a`;b": "1"}})})
    assert "`` npm uninstall 'a`;b' ``" in findings(root, "unused")[0]["detail"]


@pytest.mark.parametrize(("version", "flag"), [("1.22.0", " --ignore-workspace-root-check"), ("4.1.0", "")])
def test_only_yarn_1_needs_leave_to_change_the_root(project, version, flag):
    root = project({"package.json": package_json("a", workspaces=["*"], packageManager=f"yarn@{version}")})
    assert f"`yarn remove{flag} a`" in findings(root, "unused")[0]["detail"]


def test_text_that_could_make_a_pattern_explode_is_read(project):
    files = {"package.json": package_json(dependencies={"a": "1-" * 90 + "!"}), **node_module("a")}
    files |= {"a.ts": "import {" + "type a " * 60 + ", b} from 'a'", ".babelrc": "a" * 500_000}
    assert "unused" not in problems(project(files))


def test_each_member_of_a_monorepo_is_checked_by_its_own_manifest(project):
    root = project(
        {
            "package.json": package_json(dev="vitest left-pad"),
            "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
            "packages/api/package.json": package_json("ms", name="api"),
            "packages/api/a.js": "import 'ms'",
            "packages/api/esm/package.json": '{"type": "module"}',
            "packages/api/esm/a.test.js": "import 'vitest'; import 'ms'",
            "packages/web/package.json": package_json("koa", name="web"),
            "packages/web/a.js": "import 'ms'; import 'api'",
        }
    )
    assert problems(root) == {"missing": "api ms", "unused": "koa left-pad"}
    details = " ".join(one["detail"] for one in findings(root))
    assert "`cd packages/web && pnpm add 'api@workspace:*'`" in details
    assert "`pnpm remove --workspace-root left-pad`" in details


def test_installed_packages_are_compared_with_the_manifest(project):
    root = project(
        {
            "package.json": package_json("a b c d", optionalDependencies={"fsevents": "2"}),
            "a.js": "import 'a'; import 'b'; import 'c'; import 'd'",
            **node_module("a", "1.4.0", peerDependencies={"d": "^2 || ^3"}),
            **node_module("b", "2.0.0"),
            **node_module("d"),
        }
    )
    assert problems(root) == {"not_installed": "c", "conflict": "b d"}
    assert "`npm install 'd@^2 || ^3'`" in findings(root, "conflict")[1]["detail"]


def test_hoisted_and_linked_packages_are_installed(project, tmp_path):
    root = project(
        {
            "package.json": package_json(workspaces=["apps/*"]),
            "apps/a/package.json": package_json("ms linked", name="a"),
            "apps/a/a.js": "import 'ms'; import 'linked'",
            **node_module("ms"),
        }
    )
    (tmp_path / "package.json").write_text('{"version": "9.0.0"}')
    link(root / "node_modules/linked", tmp_path)
    assert problems(root) == {}


def test_nothing_installed_is_said_once(project):
    root = project({"package.json": package_json("a b"), "a.js": "import 'a'; import 'b'"})
    assert [one["kind"] for one in findings(root)] == ["checked", "environment"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", '{"packages": {"node_modules/@s/a": {"version": "2.0.0"}}}'),
        ("package-lock.json", '{"dependencies": {"@s/a": {"version": "2.0.0"}}}'),
        ("pnpm-lock.yaml", "importers:\n  .:\n    dependencies:\n      '@s/a': {version: 2.0.0(b@1.0.0)}"),
        ("pnpm-lock.yaml", "dependencies:\n  '@s/a': 2.0.0_b@1.0.0"),
        ("yarn.lock", '"@s/a@^1.0.0", "@s/a@*":\n  version "2.0.0"\n'),
        ("yarn.lock", '"@s/a@npm:*, @s/a@npm:^1.0.0":\n  version: 2.0.0\n'),
    ],
)
def test_lock_files_are_compared_with_the_manifest(project, name, text):
    root = project({"package.json": package_json("@s/a b"), "a.js": "import '@s/a'; import 'b'", name: text})
    assert problems(root) == {"conflict": "@s/a", "stale_lock": name}


@pytest.mark.parametrize(("peer", "expected"), [("^2", {"conflict": "a"}), (">=1.5 <3", {}), ("latest", {})])
def test_two_ranges_for_one_package(project, peer, expected):
    assert (
        problems(project({"package.json": package_json(dev="a", peerDependencies={"a": peer})})) == expected
    )


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("b.js", "let a\nlet b = 1 +* 2\n", 2),
        ("b.ts", "let a\nconst = 5;\n", 2),
        ("b.ts", "let a\nfunction f() {\n  g(1;\n}\n", 3),
        ("b.vue", "<template/>\n<script>\nlet a = ;\n</script>", 3),
        ("tsconfig.json", '{\n  "a": 1\n  "b": 2\n}', 3),
        ("package-lock.json", "{\n<<<<<<< HEAD\n}", 2),
        ("web/package.json", '{\n  "name": "web"\n  "a": 1\n}', 3),
        ("web/package.json", '{\n  "dependencies": ["a"]\n}', 2),
        ("web/package.json", "[]", 1),
        ("web/package.json", "", None),
    ],
)
def test_a_broken_file_has_its_place_and_the_rest_is_checked(project, path, text, line):
    root = project({"package.json": package_json(), "a.js": "import 'ms'", path: text})
    assert problems(root) == {"missing": "ms", "broken": path}
    assert findings(root, "broken")[0]["line"] == line


def test_a_broken_source_still_gives_its_imports(project):
    root = project({"package.json": package_json("a"), "a.js": "import a from 'a'\nfunction ( {\n"})
    assert problems(root) == {"broken": "a.js"}


def test_a_broken_manifest_does_not_make_everything_missing(project):
    root = project({"package.json": '{"dependencies": {"ms": "1",}}', "a.js": "import 'ms'"})
    assert problems(root) == {"broken": "package.json"}
    assert "missing packages" in findings(root, "not_checked")[0]["detail"]
