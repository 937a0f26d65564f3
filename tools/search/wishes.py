"""What kind of answer a question is after. Ranking prefers other lines for each."""

import re

_USE = r"(?:use|call|invoke|reference|import|instantiate|raise|throw|read)"
_USED = r"(?:used|called|invoked|referenced|imported|instantiated|raised|thrown|read)"
_UNIT = r"(?:file|module|function|method|class|test|place)e?s?"
_PLACE = rf"(?:where|who|anything|anyone|(?:which|what|the)(?: \w+)? {_UNIT})"
_PARENT = r"\b(?:inherit|extend|deriv|subclass|superclass|(?:base|parent)(?:'s)? (?:\w+ )?class)"
TAG = r"\b(?:right|correct|true|\w+n't (?:it|they|we))\?|, (?:yes|yeah|no)\?"

_CUES = {
    "premise": (
        r"(?:^|[.!] )(?:why|since|because|given|as(?! an? )|now that|seeing as|how come|what made"
        r"|apparently)\b"
        r"|\b(?:explain|tell me|wonder|know|understand) why\b"
        r"|\bthe (?:reason(?:ing)?|rationale)\b(?! phrase)"
        r"|^(?:(?!\. )[^?])*\b(?:by default|defaults to|is (?:defined|declared|set) in)\b[^?]*\. "
        r"|, (?:so|\w+n't) \w|\bI(?:'ve| have| was)? (?:heard|gather|assume|told|read that)\b"
        rf"|^(?:\w+ ){{1,3}}(?:says|said|claims|told me) "
        rf"|\. (?:is|was|does|will)(?:n't)? (?:that|this)\b|{TAG}"
    ),
    "uses": (
        rf"\b(?:{_PLACE}|^what)(?: (?:else|(?:in|under) \S+|that|code|\w+ly))* {_USE}s?\b(?! *(?:\?|$))"
        # "What does it raise" asks the other way round.
        rf"|\bwhere(?: (?:do|does|else|(?:in|under) \S+|we|i|it|the|this|code|project))+"
        rf" {_USE}\b(?! *(?:\?|$))"
        rf"|\b(?:where|(?:which|what)(?: \w+)? {_UNIT})\b.*\b{_USED}\b(?! (?:for|to|as|when|if)\b)"
        rf"|\b{_USED} (?:anywhere|from|at all)\b"
        r"|\b(?:callers?|call sites?|usages?|uses|references|calls) (?:of|to)\b"
    ),
    "place": (
        r"\b(?:where|(?:which|what) (?:source )?(?:file|module)|defined|implemented|declared|definition"
        r"|implementation|locate|track down)\b"
    ),
    "explanation": (
        r"\b(?:explain|describe|walk|how (?:do|does|is|are)(?! (?:i|we|you)\b)|what happens"
        r"|what does \S+ do|what is \S+ for)\b"
    ),
    "instructions": r"\bhow (?:to|(?:do|can|should|would) (?:i|we|you))\b|\binstall",
    "quantity": (
        r"\bhow (?:many|much|long|big|large|often|old|high|low|deep|wide)\b|\b(?:number|port|size|length"
        r"|limit|timeout|status|(?:which|what) (?:\w+ )?code|maximum|minimum|seconds|bytes"
        r"|(?:bigg|larg|small|long|short|high|low)est)\b"
    ),
    "default": (
        r"\bdefaults?\b|\bout of the box\b|\bunless\b|\bfalls? ?back\b|\bnothing\b|\bautomatic|\bunset\b"
        r"|\b(?:do?n'?t|never|not|without) (?:say|set|giv|pass|pick|choos|specify|configur)"
    ),
    "version": r"\bvers(?:i[oó]n|ão|ie)|\bpin(?:s|ned)?\b|\brelease\b|\brange\b|\boldest\b",
    "package": r"\b(?:package|library|dependency|third.party|built.in|comes? from|imported from)\b",
    "error": r"\b(?:error|exception|raise|throw|message)",
    "environment": r"\benv(?:ironment)?\b|\bexport\b",
    "parent": _PARENT,
    "beyond_parent": f"{_PARENT}.*{_PARENT}",
    "result": r"\b(?:returns?|returned|gives? back)\b",
}
_PATTERNS = {wish: re.compile(cue, re.IGNORECASE) for wish, cue in _CUES.items()}


def wishes_of(text: str) -> set[str]:
    wishes = {wish for wish, pattern in _PATTERNS.items() if pattern.search(text)}
    # "Explain why it is 5" hangs on the line that says 5, and not on a definition.
    return wishes - {"explanation"} if "premise" in wishes else wishes


def premise_of(text: str) -> str:
    """The first clause. What the user asks on the strength of it comes after."""
    return re.split(r"[,;] |[.?] ", text)[0]
