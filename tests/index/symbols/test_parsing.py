import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.index.symbols.languages import MAX_PARSED_CHARS, QUERIES, language_of
from handrail.index.symbols.lookup import definition_around
from handrail.index.symbols.parsing import parse_file

SAMPLES = {
    "a.py": (
        "# Tries.\nLIMIT = 3\n\n@cache\nclass Cart:\n    size: int\n"
        "    def __init__(self):\n        n = self.items = []\n",
        "constant LIMIT 1-2, class Cart 4-8, field Cart.size 6-6, "
        "method Cart.__init__ 7-8, attribute Cart.items 8-8",
    ),
    "a.js": (
        "const x = require('x');\n/** Sends. */\n\nres.set =\nres.header = function () { var n = 1 };\n"
        "Foo.prototype.y = () => 1;\nexports.z = 5;\nconst options = { port: 1 };\n",
        "function res.set 2-5, function res.header 5-5, function Foo.y 6-6, variable z 7-7, "
        "variable options 8-8, field options.port 8-8",
    ),
    "a.ts": (
        "export function f(a: string): void;\nexport function f(a: any) {}\n"
        "class C {\n  @Input() a = 1;\n  b() {}\n}\n"
        "enum E { Red }\ninterface I { m(): void }\n",
        "function f 1-1, function f 2-2, class C 3-6, field C.a 4-4, method C.b 5-5, type E 7-7, "
        "constant E.Red 7-7, interface I 8-8, method I.m 8-8",
    ),
    "a.tsx": ("export const Page = () => <p>é</p>;\n", "function Page 1-1"),
    "a.vue": (
        "<template>é function no() {}</template>\n"
        '<script setup generic="T extends A<B>">\nfunction go() {}\n</script>\n',
        "function go 3-3",
    ),
    "a.go": (
        "package a\n// Cart holds.\ntype Cart[T any] struct{ n int }\n"
        "func (c *Cart[T]) Total() {}\nconst Max = 1\n",
        "type Cart 2-3, field Cart.n 3-3, method Cart.Total 4-4, constant Max 5-5",
    ),
    "a.rs": (
        "/// Holds.\n#[derive(Debug)]\nstruct Cart;\nimpl<T> Sum for Cart<T> {\n"
        "    fn total() {}\n}\nmacro_rules! m { () => {} }\n",
        "type Cart 1-3, extension Cart 4-6, method Cart.total 5-5, macro m 7-7",
    ),
    "a.java": (
        "class Cart {\n  static final int MAX = 1;\n  Cart() {}\n  /** Sums. */\n"
        "  @Override\n  int total() {}\n}\n",
        "class Cart 1-7, constant Cart.MAX 2-2, constructor Cart.Cart 3-3, method Cart.total 4-6",
    ),
    "a.c": (
        "#define MAX 1\ntypedef struct cart { int n; } cart_t;\nstatic char *\nname(void) { int n; }\n",
        "constant MAX 1-1, type cart_t 2-2, type cart 2-2, field cart.n 2-2, function name 3-4",
    ),
    "a.cpp": (
        "namespace shop {\n// Sums.\ntemplate <class T>\nint Cart<T>::total() { return 0; }\n}\n",
        "module shop 1-5, method shop.Cart.total 2-4",
    ),
    "a.cs": (
        "class Cart {\n  public int Size { get; }\n  int Total() => 1;\n  int Total(int a) => a;\n}\n",
        "class Cart 1-5, field Cart.Size 2-2, method Cart.Total 3-3, method Cart.Total 4-4",
    ),
    "a.rb": (
        "class Shop::Cart\n  MAX = 1\n  attr_reader :size\n  def empty?; end\n  def self.make; end\nend\n",
        "class Shop.Cart 1-6, constant Shop.Cart.MAX 2-2, field Shop.Cart.size 3-3, "
        "method Shop.Cart.empty? 4-4, method Shop.Cart.make 5-5",
    ),
    "a.php": (
        "<?php\ndefine('DEBUG', 1);\nclass Cart {\n  private $size;\n  function total() {}\n}\n",
        "constant DEBUG 2-2, class Cart 3-6, field Cart.size 4-4, method Cart.total 5-5",
    ),
    "a.kt": (
        "const val MAX = 1\nclass Cart {\n  fun total() = 1\n}\nfun Cart.twice() = 2\n",
        "constant MAX 1-1, class Cart 2-4, method Cart.total 3-3, function Cart.twice 5-5",
    ),
    "a.swift": (
        "struct Cart {\n  var size = 1\n}\nextension Cart {\n  func total() {}\n}\n",
        "class Cart 1-3, field Cart.size 2-2, extension Cart 4-6, method Cart.total 5-5",
    ),
    "a.sh": ("export PORT=1\n# Tidies.\ntidy() {\n  n=1\n}\n", "constant PORT 1-1, function tidy 2-5"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions(path):
    text, right = SAMPLES[path]
    found = parse_file(path, text).definitions
    assert ", ".join(f"{one.kind} {one.qualified} {one.first_line}-{one.last_line}" for one in found) == right


def test_every_query_file_is_tried():
    tried = {language_of(path).name for path in SAMPLES}
    assert {file.stem for file in QUERIES.glob("*.scm")} - tried == {"ecmascript"}


def test_a_signature_and_a_docstring_are_told_from_the_body():
    symbols = parse_file("a.py", 'def f(\n    a,\n):\n    """One.\n\n    Two."""\n    self.a = a\n')
    one = definition_around(symbols, 7)
    assert (one.name, one.signature_end, one.doc_end) == ("f", 3, 6)


def test_lines_hold_after_a_long_run_of_comments():
    text = "a = 1\n" + "# é\n" * 300 + "def f(): ...\n"
    assert b"#" not in language_of("a.py").code(text)
    assert [(one.name, one.line) for one in parse_file("a.py", text).definitions] == [("a", 1), ("f", 302)]


def test_variance_does_not_break_the_tree():
    language = language_of("a.ts")
    assert not language.parse(
        language.code("interface A<out T, in U = 1> {}\nfor (a in B) {}")
    ).root_node.has_error


def test_a_giant_file_and_an_unknown_language_have_no_definitions():
    assert not parse_file("a.py", "a = 1\n" + " " * MAX_PARSED_CHARS).definitions
    assert not parse_file("a.txt", "a = 1\n").definitions


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 150), st.integers(0, 20), st.text(max_size=8))
def test_half_typed_code_gives_lines_that_exist(path, start, length, typed):
    text = SAMPLES[path][0]
    text = text[:start] + typed + text[start + length :]
    for position, one in enumerate(parse_file(path, text).definitions):
        assert 1 <= one.first_line <= one.line <= one.last_line <= text.count("\n") + 1
        assert one.parent < position
