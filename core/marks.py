"""An answer as the terminal and the page draw it: apart from its findings, and with its claims marked.

The marks are private-use characters, so that they pass through a Markdown parser as text.
"""

import re
from collections.abc import Sequence

from .evidence import Claim
from .findings import describe_findings
from .report import Outcome

DOUBT_BEGINS, DOUBT_ENDS, SOURCE_BEGINS, SOURCE_ENDS = "\ue000", "\ue001", "\ue002", "\ue003"
_QUOTING_KINDS = ("reference", "possible_reference", "import")
_ANY_MARK = re.compile("[\ue000-\ue003]")
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_BLOCK_MARKUP = re.compile(r"(?:\s*(?:[-*+>|]|#+|\d+[.)])\s)*\s*")


def marked_prose(outcome: Outcome) -> str:
    """The answer without its findings. After each claim stand the numbers of its sources, from 1."""
    prose = outcome["answer"].replace(describe_findings(outcome["findings"]), "", 1).strip("\n").rstrip()
    return _marked(_ANY_MARK.sub("", prose), outcome["claims"], len(outcome["sources"]))


def sources_to_list(outcome: Outcome) -> list[int]:
    """Their positions. A list of uses quotes its own lines, which need no second listing unless cited."""
    quoted = {(one["path"], one["line"]) for one in outcome["findings"] if one["kind"] in _QUOTING_KINDS}
    cited = {number for claim in outcome["claims"] for number in claim["sources"]}
    return [
        number
        for number, source in enumerate(outcome["sources"])
        if number in cited or (source["path"], source["line"]) not in quoted
    ]


def _marked(text: str, claims: Sequence[Claim], sources: int) -> str:
    blocks = [range(*block.span()) for block in _FENCE.finditer(text)]
    parts: list[str] = []
    done = 0
    for claim in claims:
        wording = claim["text"].strip()
        # A code block may quote the same words, and is copied as it stands.
        places = (found.span() for found in re.compile(re.escape(wording)).finditer(text, done))
        place = next((one for one in places if not any(one[0] in block[1:] for block in blocks)), None)
        if not (wording and place):
            continue
        start, end = place
        numbers = [number + 1 for number in dict.fromkeys(claim["sources"]) if 0 <= number < sources]
        after = "".join(f"{SOURCE_BEGINS}{number}{SOURCE_ENDS}" for number in numbers)
        ends_block = any(end - 1 in block for block in blocks)
        if not ends_block:
            markup = _BLOCK_MARKUP.match(text, start, end)
            start, end = markup.end() if markup else start, start + len(wording.rstrip("| "))
        body, doubt = text[start:end], claim["doubted"]
        if ends_block and (after or doubt):
            body += f"\n{DOUBT_BEGINS}{DOUBT_ENDS}" if doubt else "\n"
        elif doubt:
            body = f"{DOUBT_BEGINS}{body}{DOUBT_ENDS}"
        parts += [text[done:start], body, f" {after}" if after else ""]
        done = end
    return "".join([*parts, text[done:]])
