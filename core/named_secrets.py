"""Finding the literal values of names such as `password` and `API_KEY`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from . import secret_rules as rules

Span = tuple[int, int]
Syntax = Literal["source", "settings", "translations", "text"]
"""In source a literal has quotes, and in settings it needs none. Text may hold some of each."""
Strength = Literal["password", "token", "random"]

_PASSWORD_WORDS = frozenset(rules.PASSWORD_WORDS.split())
_TOKEN_WORDS = frozenset(rules.TOKEN_WORDS.split())
_OTHER_WORDS = frozenset(rules.OTHER_WORDS.split())
_NOT_VALUES = frozenset(rules.NOT_VALUES.split())
_STEMS = tuple(rules.NAME_STEMS.split())
_NAME_ENDS = [re.compile(rf"{stem}[\w-]{{0,40}}+(?=[\"'\\\]>(]|[ \t]*+[:=?|\"']| \S)") for stem in _STEMS]
_NAME_START = re.compile(r"[\w.-]{0,80}")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_QUOTED = r"""(?:[rbuRB@]|u8)?(?P<quote>\\?["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n\\]))++)(?P=quote)"""
_TYPE = r"(?:[ \t]*:[ \t]*[\w&'.\[\]|? ]{1,40}?| string|\[\d*\])"
_IS = r"""(?:\\?["'])?\]?[ \t]*(?:=>|[:?!]?={1,3}|:)"""
_WRAPPER = r"(?:(?:\[\]byte|Secret\w*|String::from|Some|Buffer\.from)\()?"
# What follows a name. The first that matches gives its value.
_QUOTED_FORMS = [
    re.compile(form)
    for form in (
        rf"{_TYPE}?{_IS}\s{{0,40}}{_WRAPPER}{_QUOTED}",
        rf"""["']?[\])]? *(?:\|\||\?\?|\?:|or) *{_QUOTED}""",
        rf"""["']\s+(?i:value)={_QUOTED}""",
        rf"""["']?,?[ \t]*\n[-+ \t]*"?(?:value|default)"? *[:=] *{_QUOTED}""",
        r"(?:</key>\s*<string)?>(?P<value>[^<>\s]+)</",
    )
]
_ARGUMENT = re.compile(rf"""(?:["'], *(?:default *= *)?|\(| +){_QUOTED}""")
_TRIPLE_QUOTED = re.compile(rf"""{_IS} *("{{3}}|'{{3}})(?P<value>[^"']{{1,9000}})\1""")
_BARE = re.compile(r"""["']?(?P<sign>:-|[ \t]*[:?]?=[ \t]*|:[ \t]*|[ \t]+)(?P<value>[^\s"'`=][^\s"'`]*)""")
_NEXT_LINE = re.compile(r"""["']?[ \t]*\n[-+ \t]*value: *(?P<value>[^\s"']+)""")
_BLOCK = re.compile(r": *[|>][-+]?\n(?P<value>( +)\S.*(?:\n\2.*)*)")
_REST_OF_LINE = re.compile(r"[^\n]*?(?=[ \t]+#|[ \t]*$)", re.MULTILINE)
_LINE_START = re.compile(r"[-+ \t#]*[\"']?")
_BARE_END = re.compile(r"[;&|<]|\\[nr]|[,)}\]\\]+$")

_REFERENCE = re.compile(
    r"\[hidden\]|\$[{(]|\{\{|#\{|<%|\{[\w.\[\]]*\}|%\(\w+\)s|^%[sv]$|^%\w+%$|^<.*>$|^\$(?:[A-Z_]+\d?|[a-zA-Z_:]+|\d)$"
    r"|^[A-Z]+(?:_[A-Z]+)+$|^(?:~|\.{0,2})/[\w.-]+(?:/[\w.-]+)*$(?<![\w]{16})|^\w+://|^[\W_xX]+$|^(?i:your)[-_ ]"
    r"|^(?:process\.env|os\.environ|secrets|env|var)\.[\w.]+$|^ENC[\[(]"
)
_EXPRESSION = re.compile(r"^[$@*&!]?[A-Za-z_][\w$]*(?:[(\[<]|(?:\.|->|::|\?\.)[A-Za-z_])|^[(\[{]")
_IDENTIFIER = re.compile(r"[A-Za-z_]+(?:\d{1,3}(?:_\w+|[A-Z][a-z]+)*)?")
_PROSE = re.compile(r"^[^a-z].* |[.:?!]$|^\s|\s$|(?i:pass|secret)")


def named_secrets(text: str, lower: str, syntax: Syntax) -> Iterator[Span]:
    """`lower` is the text in lower case, with the same offsets."""
    for end in {match.end() for pattern in _NAME_ENDS for match in pattern.finditer(lower)}:
        backwards = _NAME_START.match(text[max(end - 80, 0) : end][::-1])
        name = backwards.group()[::-1] if backwards else ""
        if (strength := strength_of(name)) and (span := _value(text, name, end, strength, syntax)):
            yield span


@lru_cache(maxsize=4096)
def strength_of(name: str) -> Strength | None:
    """How surely a name says that its value is a secret."""
    words = _words(name)
    if not words or name in ("PWD", "OLDPWD"):
        return None
    endings = {"".join(words[-count:]) for count in (1, 2, 3)}
    if endings & _PASSWORD_WORDS or words[-1].endswith(("password", "passwd", "secret")):
        # A compiler and a test have passes too.
        return "token" if words[-1] == "pass" and len(words) > 1 and not name.isupper() else "password"
    if endings & _TOKEN_WORDS or words[-1].endswith(("token", "apikey")):
        return "token"
    own = _words(name.rpartition(".")[2])
    if _OTHER_WORDS.isdisjoint(own) and any(word.startswith(_STEMS) or word.endswith(_STEMS) for word in own):
        return "random"
    return None


def looks_random(value: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than words do."""
    if len(value) < 16 or " " in value:
        return False
    kinds = [(one.isdigit(), one.isupper()) for one in value[:200] if one.isalnum()]
    changes = sum(one != other and one != (False, True) for one, other in pairwise(kinds))
    return changes >= max(len(kinds) * 0.22, 5)


def is_reference(value: str) -> bool:
    """Whether it names a secret, or stands in for one."""
    return value.lower() in _NOT_VALUES or bool(_REFERENCE.search(value))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def _value(text: str, name: str, end: int, strength: Strength, syntax: Syntax) -> Span | None:
    start = end - len(name)
    before = text[max(start - 80, 0) : start].rpartition("\n")[2]
    # A label, or the first arm of `shown ? "password" : "text"`.
    if strength == "password" and (syntax == "translations" or before.endswith(('? "', "? '", "? "))):
        strength = "token"
    if match := _TRIPLE_QUOTED.match(text, end):
        return match.span("value") if _is_secret(name, match["value"].strip(), strength, syntax) else None
    for form in _QUOTED_FORMS:
        if match := form.match(text, end):
            return match.span("value") if _is_secret(name, match["value"], strength, syntax) else None
    if match := _ARGUMENT.match(text, end):
        sure = (
            name.isupper()
            and not before.endswith(('["', "['", ', "', ", '"))
            or name.startswith(("--", "set"))
        )
        strength = strength if sure or strength == "random" else "token"
        return match.span("value") if _is_secret(name, match["value"], strength, syntax) else None
    return _bare_value(text, name, end, before, strength, syntax)


def _bare_value(
    text: str, name: str, end: int, before: str, strength: Strength, syntax: Syntax
) -> Span | None:
    if syntax != "source" and (match := _BLOCK.match(text, end) or _NEXT_LINE.match(text, end)):
        value = "".join(match["value"].split())
        return match.span("value") if _is_secret(name, value, strength, "settings") else None
    if not (match := _BARE.match(text, end)):
        return None
    sign, value, start = match["sign"], match["value"], match.start("value")
    is_option = name.startswith("--") and not value.startswith("-")
    if sign.isspace() and not is_option and not before.endswith("ENV "):
        return None
    in_string = sign == "=" and (before.endswith((";", "?", "&")) or is_option)
    if syntax == "source" and not in_string and not (sign == "=" and _is_quoted(before)):
        return None
    own_line = bool(_LINE_START.fullmatch(before))
    if (
        syntax == "settings"
        and own_line
        and sign != "="
        and not is_option
        and not before.endswith(("'", '"'))
    ):
        rest = _REST_OF_LINE.match(text, start)
        value = rest.group() if rest else value
    elif not (own_line and syntax != "source" and sign == "=") and not is_reference(value):
        value = _BARE_END.split(value, maxsplit=1)[0]
    if (
        not value
        or value[0] in "{[(|>"
        or (value[0] in "*&!" and _IDENTIFIER.fullmatch(value[1:].replace("-", "_")))
    ):
        return None
    is_variable = sign in ("=", ":-") and name.isupper()
    if not (syntax == "settings" and not is_option or is_variable or in_string):
        # This may be code or prose, so the value has to look like neither.
        plain = value.rstrip(",;:.)")
        if _EXPRESSION.match(plain) or not _is_mixed(plain) or (sign != ": " and _is_identifier(plain)):
            return None
    elif _EXPRESSION.match(value) and re.search(r"[(\[]$|[)\]]$", value):
        return None
    return (start, start + len(value)) if _is_secret(name, value, strength, "settings") else None


def _is_quoted(before: str) -> bool:
    return any(before.count(quote) % 2 for quote in "\"'`")


def _is_identifier(value: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(value)) and not looks_random(value)


def _is_mixed(value: str) -> bool:
    return looks_random(value) or (
        len(value) >= 6 and bool(re.search(r"[^\W\d_].*\d|\d.*[^\W\d_]", value[:200]))
    )


def _is_secret(name: str, value: str, strength: Strength, syntax: Syntax) -> bool:
    if len(value) < 3 or is_reference(value):
        return False
    if strength == "random":
        return looks_random(value)
    if strength == "token":
        long_setting = syntax == "settings" and len(value) >= 12 and not value.isdigit()
        return " " not in value and (long_setting or (len(value) >= 8 and _is_mixed(value)))
    if " " in value:
        return not _PROSE.search(value)
    # `PASSWORD = "password"` gives a field its name.
    return syntax == "settings" or _is_mixed(value) or not set(_words(value) or [value]) <= set(_words(name))
