"""Showing a command so that nothing in it can hide."""

import unicodedata

import regex

# The opening bracket is spelled out too, so that two different commands never look the same.
_HIDDEN = regex.compile(
    r" {5,}|(?! )[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}⟨]"
)
_NAMES = {"\n": "newline", "\t": "tab", "\r": "return"}
_MAX_NAMED = 5


def spell_out(text: str) -> str:
    """The text on one line, with each invisible character and each long gap named in brackets."""

    def name(match: regex.Match[str]) -> str:
        hidden = match.group()
        if hidden[0] == " ":
            return f"⟨{len(hidden)} spaces⟩"
        return f"⟨{_NAMES.get(hidden) or f'U+{ord(hidden):04X}'}⟩"

    return _HIDDEN.sub(name, text)


def with_hidden_spelled_out(line: str) -> str:
    """For a line of code, whose tabs, gaps and accents are ordinary."""
    return regex.sub(r"(?!\t)[\p{C}\p{Zl}\p{Zp}]", lambda found: spell_out(found[0]), line)


def warnings_about(command: str) -> list[str]:
    """What the eye could miss: hidden characters, and letters that only look like ASCII."""
    warnings: list[str] = []
    if spell_out(command) != command:
        warnings.append("It holds hidden characters, shown in ⟨brackets⟩.")
    foreign = [one for one in dict.fromkeys(command) if not one.isascii() and spell_out(one) == one]
    if foreign:
        named = ", ".join(f"{one} ({unicodedata.name(one, 'unnamed')})" for one in foreign[:_MAX_NAMED])
        more = f" and {len(foreign) - _MAX_NAMED} more" if len(foreign) > _MAX_NAMED else ""
        warnings.append(f"It holds characters that are not ASCII: {named}{more}.")
    return warnings
