"""Values without quotes, as in YAML, a shell, a URL or a log. Code and prose look much the same."""

import re

from .values import Name, Span, Syntax, is_mixed, is_reference, is_secret_value, looks_random

_JUDGED_CHARS = 200
_BARE = re.compile(
    r"""["']?(?P<sign>:-|[ \t]*+[:?]?=[ \t]*|:[ \t]*|[ \t]++)"""
    rf"""(?P<value>[^\s"'`=][^\s"'`]{{0,{_JUDGED_CHARS - 1}}})(?P<last>(?=[ \t]*+(?:\n|\Z|(?<= )#)))?"""
)
_REST_OF_WORD = re.compile(r"[\w+/=.%~-]*")
_REST_OF_LINE = re.compile(r"\S+(?:[ \t]++[^\s#]\S*)*")
_LINE_START = re.compile(r"[-+ \t#]*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--|/?\*) ")
_VALUE_END = re.compile(r"[;&|<]|\\[nr]|[,)}\]\\]+$")
_YAML_SYNTAX = re.compile(r"[{\[(|>]|[*&!]!?[A-Za-z_-]+(?: |$)")
_EXPRESSION = re.compile(r"[$@*&!]?[A-Za-z_][\w$]*(?:[(\[<]|(?:\.|->|::|\?\.)[A-Za-z_])|/\^")
_CALL = re.compile(r"[()\[\]]$|\(\)")
_IDENTIFIER = re.compile(r"[A-Za-z_$]+(?:\d{1,3}(?:_\w+|[A-Z][a-z]+)*)?")
_TAG_OR_PLACE = re.compile(r"\d+\b|.*[:/]")


def bare_value(text: str, name: Name, syntax: Syntax) -> Span | None:
    if syntax == "source" and _COMMENT.search(name.before):
        syntax = "text"
    match = _BARE.match(text, name.end)
    if not match or not _is_assignment(name, match, syntax):
        return None
    sign, start = match["sign"], match.start("value")
    value = _whole_value(text, name, match, syntax)
    if not value or _YAML_SYNTAX.match(value):
        return None
    is_parameter = sign == "=" and (_is_option(name) or name.before.endswith((";", "?", "&", '"', "'")))
    if syntax == "settings" or is_parameter or _is_variable(name, sign):
        syntax = "settings"
        is_literal = not (_EXPRESSION.match(value) and _CALL.search(value))
    else:
        is_literal = _is_neither_code_nor_prose(name, match, value)
    if not (is_literal and is_secret_value(name.text, value, name.strength, syntax)):
        return None
    rest = _REST_OF_WORD.match(text, start + len(value)) if len(value) == _JUDGED_CHARS else None
    return start, rest.end() if rest else start + len(value)


def _is_assignment(name: Name, match: re.Match[str], syntax: Syntax) -> bool:
    sign, value = match["sign"], match["value"]
    if syntax == "source":
        # Inside a string, such as a connection string.
        is_quoted = any(name.before.count(quote) % 2 for quote in "\"'`")
        return is_quoted and (sign == "=" or (sign in (" ", ": ") and looks_random(value)))
    if sign == ":":
        return is_mixed(value) and not _TAG_OR_PLACE.match(value) and not name.before.endswith("/")
    if sign.isspace():
        is_directive = not name.before.strip() and match["last"] is not None
        is_argument = _is_option(name) and not value.startswith("-")
        is_plain_to_see = name.strength != "random" and looks_random(value)
        return is_directive or is_argument or is_plain_to_see or _is_variable(name, sign)
    is_comment = name.before.lstrip().startswith("#")
    return not is_comment or match["last"] is not None or is_mixed(value)


def _whole_value(text: str, name: Name, match: re.Match[str], syntax: Syntax) -> str:
    sign, value = match["sign"], match["value"]
    if syntax != "source" and _has_own_line(name) and not sign.isspace():
        # In a shell, a command may follow the variable.
        takes_the_line = syntax == "settings" and not _is_variable(name, sign)
        if takes_the_line and (rest := _REST_OF_LINE.match(text, match.start("value"))):
            return rest.group()
        if sign == "=" and not value.endswith((",", ")")):
            return value
    return value if is_reference(value) else _VALUE_END.split(value, maxsplit=1)[0]


def _is_neither_code_nor_prose(name: Name, match: re.Match[str], value: str) -> bool:
    sign, plain = match["sign"], value.rstrip(",;:.)")
    if _EXPRESSION.match(plain):
        return False
    # A line of YAML or of a properties file.
    is_setting = sign in (": ", "=")
    if is_setting and _has_own_line(name) and match["last"] is not None and match["value"] == plain:
        return is_mixed(plain) or bool(re.fullmatch(r"[a-z\d-]{6,}", plain))
    is_told = "=" not in sign[1:] and not match["value"].endswith((",", ";", ")"))
    return is_mixed(plain) and (is_told or looks_random(plain) or not _IDENTIFIER.fullmatch(plain))


def _has_own_line(name: Name) -> bool:
    return bool(_LINE_START.fullmatch(name.before)) and not _is_option(name)


def _is_option(name: Name) -> bool:
    return name.text.startswith("--")


def _is_variable(name: Name, sign: str) -> bool:
    return name.text.isupper() and (sign in ("=", ":-") or name.before.endswith("ENV "))
