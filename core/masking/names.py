"""Finding the literal values of names such as `password` and `API_KEY`."""

import re
from collections.abc import Iterator

from .unquoted import bare_value
from .values import STEMS, Name, Span, Syntax, is_secret_value, looks_random, strength_of

_NAME_ENDS = [
    re.compile(rf"{stem}[\w-]{{0,40}}+(?=[\"'\\\[\]<>(\n]|[ \t]*+[:=?|]|[ \t]++\S)") for stem in STEMS
]
_NOT_NAME = re.compile(r"[^\w.-]")
_LOOK_BACK = 200

_CHARACTER = r"(?:(?!(?P=quote))(?:\\.|[^\n\\]))"
_QUOTED = rf"""(?:[rbuRB@]|u8)?(?P<quote>\\?["'`])(?P<value>{_CHARACTER}{{1,9000}}+)(?P=quote)"""
_TYPE = r"(?:[ \t]*:[ \t]*[\w&'.\[\]|? ]{1,40}?| string|\[\d*\]| \{ get;[a-z; ]*\})"
_IS = r"""(?:\\?["'])?\]?[ \t]*(?:=>|<-|[:?!]?={1,3}|:)"""
_WRAPPER = r"(?:(?:\[\]byte|Secret\w*|String::from|Some|Buffer\.from)?\(\s{0,40})?"
# What may follow a name. The first that matches gives its value.
_QUOTED_FORMS = {
    "long string": rf"""{_IS} *(?P<long>"{{3}}|'{{3}})\s*(?P<value>[^"'\s][^"']{{0,9000}}?)\s*(?P=long)""",
    "assignment": rf"(?:{_TYPE} *=|{_IS})(?:[ \t]*|(?<==)[\s\\]{{1,40}}){_WRAPPER}{_QUOTED}",
    "fallback": rf"""["']?[\])]? *(?:\|\||\?\?|\?:|or) *{_QUOTED}""",
    "attribute": rf"""["']\s+(?i:value)={_QUOTED}""",
    "name, then value": rf"""["']?,?\s{{1,40}}"?value"? *[:=] *{_QUOTED}""",
    "declaration": rf'":? \{{[^{{}}]{{0,300}}?\b(?:default|value)"? *[=:] *{_QUOTED}',
    "element": r'(?:</key>\s*<string|[^<>\n]{0,200}")?>(?P<value>[^<>\s]+)</',
    "wrapped string": rf"""{_IS} *["'`](?P<value>[\w+/=-]{{24,}}(?:\n *[\w+/=-]+){{1,200}})["'`]""",
}
_FORMS = [re.compile(form) for form in _QUOTED_FORMS.values()]
_CONVERTED = re.compile(rf"{_IS} *(?:new )?[\w.:]{{1,80}}\({_QUOTED}")
_ARGUMENT = re.compile(rf"""(?P<sign>["'] ?, *(?:default *= *)?|\(|[ \t]+){_QUOTED}""")
_TAKES_A_VALUE = re.compile(
    r"""(?:(?i:env\w*|get|fetch|define|default|config|property)\( ?["']|#define +)$"""
)
_JOINED = re.compile(r"""["'][ \t+.\\]*\n[ \t+.]*b?["']([\w+/=-]+)(?=["'](?! *[:=]))""")
_BLOCK = re.compile(r": *[|>][-+]?\n(?P<indent> +)(?P<value>\S.*(?:\n(?P=indent).*)*)")
_NEXT_LINE = re.compile(
    r"""["':]? *\n(?: +(?i:type|description|noecho):.*\n){0,3}"""
    r""" +(?i:value|default): *["']?(?P<value>[^\s"']+)"""
)


def named_secrets(text: str, lower: str, syntax: Syntax) -> Iterator[Span]:
    """`lower` is the text in lower case, with the same offsets."""
    done = 0
    for end in sorted({match.end() for pattern in _NAME_ENDS for match in pattern.finditer(lower)}):
        if end <= done:
            continue
        line = text[max(end - _LOOK_BACK, 0) : end].rpartition("\n")[2]
        word = _NOT_NAME.split(line[:-81:-1], maxsplit=1)[0][::-1]
        if (strength := strength_of(word)) and not line.endswith("/etc/passwd"):
            before = line[: -len(word)]
            # A label, or the first arm of `shown ? "password" : "text"`.
            if strength == "password" and (syntax == "translations" or before.rstrip("\"'").endswith("? ")):
                strength = "token"
            if span := _value(text, Name(word, end, before, strength), syntax):
                done = span[1] if "\n" not in text[end : span[0]] else done
                yield span
                yield from _joined_strings(text, span)


def _value(text: str, name: Name, syntax: Syntax) -> Span | None:
    strength = name.strength
    match = next((found for form in _FORMS if (found := form.match(text, name.end))), None)
    if not match and (match := _ARGUMENT.match(text, name.end)):
        if match["sign"].isspace() and name.text.lower() == "pass":
            return None
        if strength == "password" and not _is_given(name, match["sign"]):
            strength = "token"
    elif not match and (match := _CONVERTED.match(text, name.end)):
        strength = "random"
    elif not match and syntax != "source":
        match = _BLOCK.match(text, name.end) or _NEXT_LINE.match(text, name.end)
        if match and "PRIVATE KEY" in match["value"]:
            return None
    if not match:
        return bare_value(text, name, syntax)
    # In a shell, backticks run a command.
    if _closes_a_string(text, name, match) or (syntax == "settings" and match.group().endswith("`")):
        return None
    value = match["value"].replace("\n", "")
    return match.span("value") if is_secret_value(name.text, value, strength, syntax) else None


def _joined_strings(text: str, span: Span) -> Iterator[Span]:
    """A long random value often goes on in further strings."""
    while looks_random(text[span[0] : span[1]]) and (match := _JOINED.match(text, span[1])):
        span = match.span(1)
        yield span


def _is_given(name: Name, sign: str) -> bool:
    """Whether the string after a name is its value, and not the next of a list or a label."""
    if sign == "(":
        return name.text.rpartition(".")[2].lower().startswith(("set", "with"))
    is_statement = sign.isspace() and name.text.endswith("Password")
    return (
        is_statement
        or name.text.startswith("--")
        or bool(_TAKES_A_VALUE.search(name.before) and (name.text.isupper() or not name.text.isalpha()))
    )


def _closes_a_string(text: str, name: Name, match: re.Match[str]) -> bool:
    """As in `ask("Password: ") or fail("none")`, where what stands between the quotes is code."""
    quote = match.groupdict().get("quote")
    if not quote or len(name.before) + len(name.text) == _LOOK_BACK or text.startswith(" =", name.end):
        return False
    return (name.before + text[name.end : match.start("quote")]).count(quote) % 2 == 1
