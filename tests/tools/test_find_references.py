"""In these projects a line marked SURE, MAYBE or IMPORT must be listed as that, and no other line at all."""

import re
from textwrap import dedent

import pytest

from handrail.core.errors import Cancelled, ToolError
from handrail.tools.find_references import find_references
from support.file_tools import context_for

KINDS = {"SURE": "reference", "MAYBE": "possible_reference", "IMPORT": "import"}
CASES = {}


def case(title, name, files, path="."):
    CASES[title] = name, path, {file: dedent(text).lstrip("\n") for file, text in files.items()}


case("a renamed import", "priceParcel", {
    "src/tariff.ts": "export function priceParcel(grams: number) {\n  return grams * 2;\n}\n",
    "src/checkout.ts": """
        import { priceParcel as quote } from './tariff'; // IMPORT
        export function settleBasket(grams: number) {
          return quote(grams) + 1; // SURE
        }
        function other(quote: () => void) { quote(); }
    """,
    "src/preview.ts": """
        import { priceParcel } from './tariff.js'; // IMPORT
        // priceParcel in a comment
        const text = 'priceParcel(1)';
        const shown = `${priceParcel(100)}`; // SURE
    """,
})  # fmt: skip
case("re-exports, aliases and workspace packages", "toll", {
    "packages/core/package.json": '{"name": "@shop/core", "dependencies": {"roads": "1"}}',
    "packages/core/src/fees/toll.ts": "export const toll = () => 1;\n",
    "packages/core/src/fees/index.ts": "export { toll as levy } from './toll'; // IMPORT\n",
    "packages/core/src/index.ts": "export * from './fees';\n",
    "packages/core/src/own.ts": "import * as fees from '@/fees';\nfees.levy(); // SURE\n",
    "packages/web/page.tsx": "import { levy } from '@shop/core'; // IMPORT\n"
    "const a = <p>{levy()}</p>; // SURE\n",
    "packages/web/other.ts": "import { toll } from 'roads';\ntoll();\n",
})  # fmt: skip
case("a default export under any name", "render", {
    "view.js": "export default function render() {}\n",
    "index.js": "export { default as draw } from './view'; // IMPORT\n",
    "a.js": "import paint from './view'; // IMPORT\npaint(); // SURE\n",
    "b.js": "import { draw } from '.'; // IMPORT\ndraw(); // SURE\n",
})  # fmt: skip
case("CommonJS", "mint", {
    "mint.js": "function mint() {}\nmodule.exports = mint; // SURE\n",
    "tools.js": "const make = require('./mint'); // IMPORT\nexports.coin = make; // SURE\n",
    "use.js": "const tools = require('./tools');\ntools.coin(); // SURE\n",
})  # fmt: skip
case("a module that is one nameless function", "parse", {
    "index.js": "module.exports = function (args) {};\n",
    "test/a.js": "var parse = require('../'); // IMPORT\nparse([]); // SURE\n",
})  # fmt: skip
case("a variable that may hold either", "Cart.total", {
    "a.py": """
        class Cart:
            def total(self): ...
        class Bill:
            def total(self): ...
        def show(paid):
            one = Cart()
            if paid:
                one = Bill()
            one.total()  # MAYBE
    """,
})  # fmt: skip
case("functions assigned to properties", "res.json", {
    "response.js": """
        var res = Object.create(null);
        res.json = function json(body) {};
        res.send = function (body) {
          return this.json(body); // SURE
        };
        JSON.json;
    """,
    "app.js": "app.get('/', function (req, res) {\n  res.json({}); // MAYBE\n});\n",
})  # fmt: skip
case("Python's imports", "levy", {
    "src/shop/__init__.py": "from .tax import levy as charge  # IMPORT\n",
    "src/shop/tax.py": 'def levy(total):\n    """levy it"""\n    return levy(total - 1)  # SURE\n',
    "src/shop/cart.py": """
        from . import tax
        import shop.tax
        import shop.tax as fees
        tax.levy(1)  # SURE
        shop.tax.levy(1)  # SURE
        print(f"{fees.levy(1)}")  # SURE
        print("levy", levy=1)
        def pay(levy, other):
            other.levy()
            return levy
    """,
    "tests/test_tax.py": "from shop import charge  # IMPORT\ncharge(1)  # SURE\n",
    "star.py": "from shop.tax import *\nlevy(1)  # SURE\n",
    "foreign.py": "from customs import levy\nlevy(1)\n",
})  # fmt: skip
case("same-named methods", "Cart.total", {
    "shop.py": """
        class Cart:
            def total(self): ...
            def show(self):
                return self.total()  # SURE
        class Gift(Cart):
            def total(self):
                return super().total()  # SURE
        class Bill:
            def __init__(self, cart: "Cart | None"):
                self.cart = cart
            def total(self):
                self.total()
                self.cart.total()  # SURE
        def make() -> Cart: ...
        def use(cart: Cart, bill: Bill, gift: Gift, thing):
            cart.total()  # SURE
            bill.total()
            gift.total()  # MAYBE
            thing.total()  # MAYBE
            make().total()  # SURE
            with Cart() as other:
                other.total()  # SURE
    """,
})  # fmt: skip
case("same-named functions, picked by file", "load", {
    "a.py": "def load(): ...\n",
    "b.py": "def load(): ...\nload()\n",
    "c.py": "import a, b\na.load()  # SURE\nb.load()\n",
}, path="a.py")  # fmt: skip
case("an interface's member", "Row.size", {
    "a.ts": """
        interface Row { size(): number }
        function make(other: Omit<Row, 'id'>, table) {
          const row: Row = {
            size: () => 1, // MAYBE
            twice: () => row.size() * 2, // SURE
          };
          other.size(); // SURE
          table.size = () => 2; // MAYBE
        }
    """,
})  # fmt: skip
case("a field that a class has for its interface", "Page.size", {
    "a.ts": "interface Sized { size: number }\n"
    "class Page implements Sized { size = 1 }\nmake({ size }) // MAYBE\n",
})  # fmt: skip
case("a quoted type", "Cart", {
    "a.py": 'class Cart: ...\ndef f(cart: "Cart"): ...  # MAYBE\nprint("Cart")\n',
})  # fmt: skip
case("a folder keeps the uses in it", "load", {
    "a.py": "def load(): ...\nload()\n",
    "web/c.py": "import a\na.load()  # SURE\n",
}, path="web")  # fmt: skip
case("a name from elsewhere", "urlopen", {
    "a.py": "from urllib import request\nrequest.urlopen('a')  # MAYBE\n# urlopen\n",
})  # fmt: skip
case("C#", "CountCrates", {
    "Stock/Shelf.cs": """
        namespace Depot;
        public class Shelf
        {
            public int CountCrates(string aisle) { return aisle.Length; }
            public bool IsBare(string aisle)
            {
                return CountCrates(aisle) == 0; // SURE
            }
        }
    """,
    "Stock/IShelf.cs": "namespace Depot;\npublic interface IShelf\n{\n"
    "    int CountCrates(string aisle);\n}\n",
    "Reports/Audit.cs": """
        namespace Depot;
        public class Audit
        {
            private readonly Depot.Shelf kept;
            public int Total(Shelf shelf)
            {
                var made = new Shelf();
                made.CountCrates("a"); // SURE
                this.kept?.CountCrates("b"); // SURE
                return shelf.CountCrates("north"); // SURE
            }
            public string Show(Shelf shelf) => shelf.CountCrates("south").ToString(); // SURE
        }
    """,
})  # fmt: skip
case("Go", "Cart.Total", {
    "go.mod": "module example.org/shop\n",
    "cart.go": "package shop\ntype Cart struct{}\ntype Bill struct{}\n"
    "func New() (*Cart, error) { return nil, nil }\n",
    "total.go": "package shop\nfunc (c *Cart) Total() int { return 0 }\n"
    "func (b Bill) Total() int { return b.Total() }\n",
    "cmd/main.go": """
        package main
        import store "example.org/shop"
        type Gift struct { *store.Cart }
        func main(gift Gift) {
            cart, err := store.New()
            cart.Total() // SURE
            gift.Total() // SURE
            store.Bill{}.Total()
        }
    """,
})  # fmt: skip
case("Rust", "Cart::total", {
    "src/cart.rs": "pub struct Cart;\npub struct Bill;\nimpl Bill { fn total(&self) { self.total() } }\n",
    "src/sums.rs": """
        use crate::cart::Cart;
        impl Cart {
            pub fn new() -> Self { Cart }
            pub fn total(&self) -> u8 { 0 }
            fn show(&self) { self.total(); } // SURE
        }
    """,
    "src/main.rs": """
        use crate::cart::{Cart as Basket};
        fn main() {
            let basket = Basket::new();
            basket.total(); // SURE
            crate::cart::Cart::total(&basket); // SURE
            println!("{}", basket.total()); // MAYBE
        }
    """,
})  # fmt: skip
case("Java", "Cart#total", {
    "shop/Cart.java": """
        package shop;
        public class Cart {
            int total() { return 0; }
            int twice() {
                int total = total(); // SURE
                return total * 2;
            }
        }
    """,
    "web/Page.java": """
        package web;
        import shop.Cart;
        class Page {
            Cart cart;
            void show(String text) {
                cart.total(); // SURE
                text.total();
                run(Cart::total); // SURE
            }
        }
    """,
    "web/Other.java": "package web;\nimport mall.Cart;\n"
    "class Other { void f(Cart cart) { cart.total(); } }\n",
})  # fmt: skip
case("C", "checksum", {
    "sum.h": "int checksum(char *data);\n#define CHECK(x) checksum(x) /* MAYBE */\n",
    "sum.c": '#include "sum.h"\nint checksum(char *data) { return 0; }\n',
    "main.c": '#include "sum.h"\nint main(void) {\n  return checksum("checksum"); // SURE\n}\n'
    'int f(int checksum) { return checksum; }\n',
})  # fmt: skip
case("C++", "Cart::total", {
    "cart.hpp": "namespace shop {\nclass Cart { int total() const; int twice(); };\n"
    "class Bill { int total(); };\n}\n",
    "cart.cpp": """
        #include "cart.hpp"
        namespace shop {
        int Cart::total() const { return 0; }
        int Cart::twice() { return total() * 2; } // SURE
        }
        void show(const shop::Cart &cart, shop::Bill *bill) {
          cart.total(); // SURE
          bill->total();
        }
    """,
})  # fmt: skip
case("Ruby", "Cart#empty?", {
    "cart.rb": """
        module Shop
          class Cart
            def empty?; end
            def show
              empty? # SURE
            end
          end
        end
    """,
    "use.rb": "cart = Shop::Cart.new\ncart.empty? # SURE\nputs 'empty?'\ndef f(x)\n  x.empty? # MAYBE\nend\n",
})  # fmt: skip
case("PHP", "Cart::total", {
    "src/Cart.php": "<?php\nnamespace Shop;\nclass Cart {\n function total() {}\n"
    " function f($total) { $this->total(); } // SURE\n}\n",
    "src/Page.php": """
        <?php
        namespace Web;
        use Shop\\Cart as Basket;
        class Page {
            function __construct(private Basket $basket) {}
            function show($total) {
                $this->basket->total(); // SURE
                $made = new \\Shop\\Cart();
                $made->total(); // SURE
                return $total;
            }
        }
    """,
})  # fmt: skip
case("Kotlin", "Cart.total", {
    "Cart.kt": "package shop\nclass Cart {\n  fun total(): Int = 0\n  fun twice() = total() * 2 // SURE\n}\n",
    "Page.kt": """
        package web
        import shop.Cart as Basket
        class Page(val basket: Basket) {
          fun show() {
            basket.total() // SURE
            val made = Basket()
            made.total() // SURE
            pay(total = 1)
          }
        }
    """,
})  # fmt: skip
case("Swift", "Cart.total", {
    "Cart.swift": "struct Cart {\n  func total() -> Int { 0 }\n}\nstruct Bill {\n"
    "  func total() -> Int { total() }\n}\n",
    "More.swift": """
        extension Cart {
          func twice() -> Int { total() * 2 } // SURE
        }
        func show(_ cart: Cart?) {
          cart?.total() // SURE
          pay(total: 1)
        }
    """,
})  # fmt: skip
case("Bash", "clean-up", {
    "lib.sh": "clean-up() { :; }\n",
    "run.sh": 'source ./lib.sh\nclean-up # SURE\ntrap clean-up EXIT # MAYBE\necho "clean-up"\n',
})  # fmt: skip
case("Vue and Svelte", "price", {
    "price.js": "export function price() {}\n",
    "A.vue": """
        <template><p>{{ price(1) }}</p></template> <!-- MAYBE -->
        <!-- price -->
        <script setup lang="ts">
        import { price } from './price' // IMPORT
        price(2) // SURE
        </script>
    """,
    "B.svelte": "<script>\nimport { price as cost } from './price' // IMPORT\ncost() // SURE\n</script>\n",
})  # fmt: skip


def listed(result):
    return {(one["path"], one["line"], one["kind"]) for one in result["findings"]}


@pytest.mark.parametrize("title", CASES)
def test_the_marked_lines_are_listed(project, title):
    name, path, files = CASES[title]
    marked = {
        (file, number, KINDS[mark[0]])
        for file, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search("|".join(KINDS), line))
    }
    assert listed(find_references(context_for(project(files)), name, path)) == marked


def test_a_use_comes_with_its_line_and_the_definition_that_it_is_in(project):
    root = project({"a.py": "def levy(): ...\nclass Cart:\n    def total(self):\n        return levy()\n"})
    result = find_references(context_for(root), "levy")
    assert result["findings"] == [
        {"kind": "reference", "name": "Cart.total", "path": "a.py", "line": 4, "detail": "return levy()"}
    ]
    assert "\na.py:4 (in Cart.total): return levy()" in result["output"]
    assert [piece["text"] for piece in result["evidence"]] == [
        "def levy(): ...",
        "    def total(self):\n        return levy()",
    ]


def test_a_cut_list_gives_its_full_count(project):
    result = find_references(context_for(project({"a.py": "def levy(): ...\n" + "levy()\n" * 130})), "levy")
    assert "130 uses. The first 100 are listed" in result["output"]
    assert result["findings"][-1]["detail"] == "100 of 130 uses are listed"


def test_code_that_is_not_parsed_is_named(project):
    root = project({"a.py": "def levy(): ...\n", "page.html": "{{ levy() }}", "README.md": "levy"})
    output = find_references(context_for(root), "levy")["output"]
    assert "also in 1 file not parsed" in output and output.endswith(": page.html.")


def test_an_edit_is_seen_at_once(project):
    context = context_for(project({"a.py": "def levy(): ...\nlevy()\nabcd()\n"}))
    assert listed(find_references(context, "levy")) == {("a.py", 2, "reference")}
    project({"a.py": "def levy(): ...\nabcd()\nlevy()\n"})
    assert listed(find_references(context, "levy")) == {("a.py", 3, "reference")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(project, encoding):
    text = "# größe\r\ndef größe(): ...\r\n\x0c\r\nprint('é', größe())\r\n"
    result = find_references(context_for(project({"a.py": text.encode(encoding)})), "größe")
    assert listed(result) == {("a.py", 4, "reference")}


def test_circles_and_long_chains_end(project):
    chain = "def f(x):\n    x" + ".total()" * 600 + "\n"
    files = {
        "a.py": "from b import *\nfrom b import Cart\nclass Bill(Cart):\n    def total(self): ...\n" + chain,
        "b.py": "from a import *\nfrom a import Bill\nclass Cart(Bill): ...\nx = y\ny = x\nx.total()\n",
    }
    result = find_references(context_for(project(files)), "total")
    assert listed(result) == {("a.py", 6, "possible_reference"), ("b.py", 6, "possible_reference")}


def test_bad_arguments_are_refused_and_a_stop_is_heard(project):
    context = context_for(project({"a.py": "def levy(): ...\n", ".env": "A=1\n"}))
    for name, path, reason in [
        (" ", ".", "Give the name"),
        ("levy", "..", "outside"),
        ("A", ".env", "secret"),
    ]:
        with pytest.raises(ToolError, match=reason):
            find_references(context, name, path)
    context.stop.set()
    with pytest.raises(Cancelled):
        find_references(context, "levy")
