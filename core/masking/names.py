"""Finding the literal values of names such as `password` and `API_KEY`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .values import (
    STEMS,
    Span,
    Strength,
    Syntax,
    is_mixed,
    is_reference,
    is_secret_value,
    looks_random,
    strength_of,
)

_NAME_ENDS = [
    re.compile(rf"{stem}[\w-]{{0,40}}+(?=[\"'\\\[\]>(\n]|[ \t]*+[:=?|]|[ \t]++\S)") for stem in STEMS
]
_NAME_BACKWARDS = re.compile(r"[\w.-]*")
_LOOK_BACK = 200

_QUOTED = (
    r"""(?:[rbuRB@]|u8)?(?P<quote>\\?["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,9000}+)(?P=quote)"""
)
_TYPE = r"(?:[ \t]*:[ \t]*[\w&'.\[\]|? ]{1,40}?| string|\[\d*\])"
_IS = r"""(?:\\?["'])?\]?[ \t]*(?:=>|[:?!]?={1,3}|:)"""
_WRAPPER = r"(?:(?:\[\]byte|Secret\w*|String::from|Some|Buffer\.from)?\(\s{0,40})?"
# What may follow a name. The first that matches gives its value.
_QUOTED_FORMS = {
    "long string": rf"""{_IS} *(?P<long>"{{3}}|'{{3}})\s*(?P<value>[^"'\s][^"']{{0,9000}}?)\s*(?P=long)""",
    "assignment": rf"(?:{_TYPE} *=|{_IS})(?:[ \t]*|(?<==)\s{{1,40}}){_WRAPPER}{_QUOTED}",
    "fallback": rf"""["']?[\])]? *(?:\|\||\?\?|\?:|or) *{_QUOTED}""",
    "attribute": rf"""["']\s+(?i:value)={_QUOTED}""",
    "name, then value": rf"""["']?,?\s{{1,40}}"?value"? *[:=] *{_QUOTED}""",
    "Terraform variable": rf'" \{{[^{{}}]{{0,300}}?default *= *{_QUOTED}',
    "element": r"(?:</key>\s*<string)?>(?P<value>[^<>\s]+)</",
}
_FORMS = [re.compile(form) for form in _QUOTED_FORMS.values()]
_ARGUMENT = re.compile(rf"""(?P<sign>["'], *(?:default *= *)?|\(|[ \t]+){_QUOTED}""")
_TAKES_A_VALUE = re.compile(r"""(?:(?i:env\w*|get|fetch|define|default|config|property)\(["']|#define +)$""")
_BLOCK = re.compile(r": *[|>][-+]?\n(?P<indent> +)(?P<value>\S.*(?:\n(?P=indent).*)*)")
_NEXT_LINE = re.compile(r"""["']?[ \t]*\n[ \t]*value: *(?P<value>[^\s"']+)""")
_BARE = re.compile(
    r"""["']?(?P<sign>:-|[ \t]*[:?]?=[ \t]*|:[ \t]+|[ \t]+)(?P<value>[^\s"'`=][^\s"'`]{0,9000})"""
)
_REST_OF_LINE = re.compile(r"\S+(?:[ \t]+[^\s#]\S*)*")
_LINE_START = re.compile(r"[-+ \t#]*")
_VALUE_END = re.compile(r"[;&|<]|\\[nr]|[,)}\]\\]+$")
_YAML_SYNTAX = re.compile(r"[{\[(|>]|[*&!]!?[A-Za-z_-]+(?: |$)")
_EXPRESSION = re.compile(r"[$@*&!]?[A-Za-z_][\w$]*(?:[(\[<]|(?:\.|->|::|\?\.)[A-Za-z_])")
_IDENTIFIER = re.compile(r"[A-Za-z_]+(?:\d{1,3}(?:_\w+|[A-Z][a-z]+)*)?")


@dataclass(frozen=True)
class _Name:
    text: str
    end: int
    before: str
    """What precedes it on its line."""
    strength: Strength


def named_secrets(text: str, lower: str, syntax: Syntax) -> Iterator[Span]:
    """`lower` is the text in lower case, with the same offsets."""
    for end in {match.end() for pattern in _NAME_ENDS for match in pattern.finditer(lower)}:
        line = text[max(end - _LOOK_BACK, 0) : end].rpartition("\n")[2]
        word = _NAME_BACKWARDS.findall(line[:-81:-1])[0][::-1]
        if strength := strength_of(word):
            before = line[: -len(word)]
            # A label, or the first arm of `shown ? "password" : "text"`.
            if strength == "password" and (syntax == "translations" or before.rstrip("\"'").endswith("? ")):
                strength = "token"
            if span := _value(text, _Name(word, end, before, strength), syntax):
                yield span


def _value(text: str, name: _Name, syntax: Syntax) -> Span | None:
    strength = name.strength
    match = next((found for form in _FORMS if (found := form.match(text, name.end))), None)
    if not match and (match := _ARGUMENT.match(text, name.end)):
        if strength == "password" and not _is_given(name, match["sign"]):
            strength = "token"
    elif not match and syntax != "source":
        match = _BLOCK.match(text, name.end) or _NEXT_LINE.match(text, name.end)
        if match and "PRIVATE KEY" in match["value"]:
            return None
    if not match:
        return _bare_value(text, name, syntax)
    if _closes_a_string(text, name, match):
        return None
    value = match["value"].replace("\n", "")
    return match.span("value") if is_secret_value(name.text, value, strength, syntax) else None


def _is_given(name: _Name, sign: str) -> bool:
    """Whether the string after a name is its value, and not the next of a list or a label."""
    if sign == "(":
        return name.text.rpartition(".")[2].lower().startswith(("set", "with"))
    is_statement = sign.isspace() and name.text.endswith("Password")
    return (
        is_statement
        or name.text.startswith("--")
        or bool(_TAKES_A_VALUE.search(name.before) and not name.text.isalpha())
    )


def _closes_a_string(text: str, name: _Name, match: re.Match[str]) -> bool:
    """As in `ask("Password: ") or fail("none")`, where what stands between the quotes is code."""
    quote = match.groupdict().get("quote")
    if not quote or len(name.before) + len(name.text) == _LOOK_BACK or text.startswith(" =", name.end):
        return False
    return (name.before + text[name.end : match.start("quote")]).count(quote) % 2 == 1


def _bare_value(text: str, name: _Name, syntax: Syntax) -> Span | None:
    if not (match := _BARE.match(text, name.end)):
        return None
    sign, value, start = match["sign"], match["value"], match.start("value")
    is_option = name.text.startswith("--") and not value.startswith("-")
    is_variable = name.text.isupper() and (sign in ("=", ":-") or name.before.endswith("ENV "))
    is_parameter = sign == "=" and (is_option or name.before.endswith((";", "?", "&", '"', "'")))
    has_own_line = syntax != "source" and bool(_LINE_START.fullmatch(name.before)) and not is_option
    if syntax == "source" and not (sign == "=" and any(name.before.count(one) % 2 for one in "\"'`")):
        return None
    if sign.isspace() and not (is_option or is_variable or (has_own_line and syntax == "settings")):
        return None
    if has_own_line and syntax == "settings" and sign != "=" and not sign.isspace():
        value = _REST_OF_LINE.findall(text, start, start + 9000)[0]
    elif not (has_own_line and sign == "=" and not value.endswith((",", ")"))) and not is_reference(value):
        value = _VALUE_END.split(value, maxsplit=1)[0]
    if not value or _YAML_SYNTAX.match(value):
        return None
    if syntax == "settings" or is_variable or is_parameter:
        is_literal = not (_EXPRESSION.match(value) and value.endswith(("(", "[", ")", "]")))
        is_literal &= not sign.isspace() or is_variable or is_mixed(value) or syntax == "settings"
        syntax = "settings"
    else:
        is_alone = has_own_line and text[start + len(value) : start + len(value) + 1] in ("", "\n")
        is_literal = _is_neither_code_nor_prose(name, sign, value, is_alone)
    if is_literal and is_secret_value(name.text, value, name.strength, syntax):
        return start, start + len(value)
    return None


def _is_neither_code_nor_prose(name: _Name, sign: str, value: str, is_alone: bool) -> bool:
    plain = value.rstrip(",;:.)")
    if _EXPRESSION.match(plain):
        return False
    # A line of YAML, or of a properties file.
    if (
        is_alone
        and (sign == ": " or ("." in name.text and sign == "="))
        and re.fullmatch(r"[a-z\d-]{6,}", value)
    ):
        return True
    return is_mixed(plain) and (sign == ": " or looks_random(plain) or not _IDENTIFIER.fullmatch(plain))
