"""Patterns in the wording of a message.

They only give a head start. A wrong one costs a search, and Ralph can still send the turn for more.
"""

import re

from ..tools.search.wishes import TAG


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ASKING = r"(?:what|which|where|when|who|whose|how|why)"
_AUXILIARY = r"(?:is|are|was|were|does|do|did|can|could|has|have|will|would|should)"
_BEFORE_ORDER = r"(?:^|[.,;:!] |\b(?:please|and|then|you|to) )"

# Names
CODE_NAME = re.compile(
    r"""(?<![\w-])(?: --[a-z][\w-]+              # an option
      | [A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]+)+  # a dotted name
      | [A-Za-z_$][\w$]*(?=\(\))                 # a call
      | \w*[A-Za-z0-9]_\w+ | _+[A-Za-z]\w*       # snake case
      | [A-Za-z][a-z0-9]+[A-Z]\w* | [A-Z]{2,}[a-z]{2,}\w*  # camel case
    )""",
    re.VERBOSE,
)
PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z0-9]+(?![\w.]\w)")
BACKTICKED = re.compile(r"`([^`\n]{1,80})`")

# The kind of sentence
OPENER = _cue(rf"^(?:{_ASKING}s?|{_AUXILIARY})\b")
QUESTION = _cue(rf"[?\uff1f]|{OPENER.pattern}")
PART_BREAK = _cue(
    rf"(?<=\?)\s+(?=\w)|(?:,? and(?: also)?|;| \+|, plus) "
    rf"(?=(?:(?:in|on|to|for|at|under|from|with) )?{_ASKING}\b)"
    r"|(?:, and|,? as well as|,? plus|;) (?=the )| and (?=the (?:default|value|file|version) )"
    r"|,? and (?=\(?[b2]\) )"
)
REQUEST = _cue(
    rf"{_BEFORE_ORDER}(?:list|show|find|search|read|open|run|execute|check|explain|describe|summari[sz]e"
    r"|compare|count|tell|give|look|print|trace|review|write|make|create|fix|help|point)\b"
)
YES_OR_NO = _cue(rf"^{_AUXILIARY}\b(?! (?:you|i)\b)|{TAG}")
LOOK_UP_ORDER = _cue(rf"{_BEFORE_ORDER}(?:name|list|find|show|give|tell|remind|point|look up|locate)\b")
SEVERAL_STEPS = _cue(r"\b(?:then|after that|afterwards|step by step)\b")

# What it is about
THE_PROJECT = _cue(
    r"\b(?:this|the|our|my) (?:project|repo|repository|code ?base|code|app|application|library|package|tool"
    r"|source|server|service|framework|cli|tests?)\b|\b(?:here|where|anywhere|built-in)\b"
    r"|\b(?:which|what) (?:file|module|class|test)s?\b|\b(?:defined|declared|implemented|configured)\b"
    r"|\bthe \S+ (?:class|function|method|hook|plugin)\b"
    r"|^(?:\w+ ){0,3}(?:does|can|will) (?:this|it)\b|\bis (?:this|it) written\b"
)
US = _cue(r"\b(?:we|our)\b")
OFF_TOPIC = _cue(r"^unrelated\b|\b(?:general knowledge|off.topic)\b")
SURELY_GENERAL = _cue(
    r"\bstands? for\b|\b(?:in general|generally)\b|\d (?:[-+*/x]|times|plus|minus|divided by) \d"
    r"|\bin (?:python|javascript|typescript|git|sql|bash|linux|css|rust|java)\b"
)
PERHAPS_GENERAL = _cue(
    r"\bwhat(?: is|'s| are) an? |\bdifference between\b"
    r"|\b(?:git|http|sql|linux|unix|shell|regex|python|javascript) (?:command|keyword|status|operator)\b"
    r"|^(?!what does the ).*(?<!you )\bmeans?\b|^write (?:me )?an? "
)
WHAT_IT_IS = _cue(
    r"(?:what(?:'s| is| are| does| do)|who (?:is|was)|explain|define) "
    r"(?!the |my )\S+(?: \S+)?(?: do| for)?\W*"
)
# These settle nothing alone. They are weighed with what the search found.
OF_TOPIC = {
    "speaks_of_it": _cue(rf"\b{_AUXILIARY} (?:it|this)\b|\b(?:it|this) \w+s\b|\bits\b|\bthey\b"),
    "speaks_of_me": _cue(r"\b(?:i|my)\b"),
    "speaks_of_the": _cue(rf"\b{_AUXILIARY} the\b"),
    "is_impersonal": _cue(r"^(?!.*\b(?:it|its|this|the|here|we|our|where|default)\b)"),
    "speaks_of_any": _cue(rf"\b{_AUXILIARY} an?\b"),
    "names_common_tool": _cue(
        r"\b(?:git|bash|shell|sql|linux|unix|vim|python|javascript|js|java|rust|regex|tcp|udp|dns|utf|unicode"
        r"|ssh|css|html|language|programming|networking)\b"
    ),
    "compares": _cue(r"\b(?:differ\w*|vs|versus|the same (?:thing )?as|compared?)\b"),
    "generalises": _cue(
        r"\b(?:normally|usually|typically|standard|conventional\w*|unrelated|off.topic|refresher|short for"
        r"|abbreviation|acronym|letters|complexity|invented|designed)\b"
    ),
}

# The conversation itself
GREETING = _cue(
    r"(?:hi|hello|hey|ok|okay|good \w+|bye|great|cool)(?: there| again| handrail)?\W*"
    r"|(?:\w+,? )?(?:thanks|thank you)\b[^?]{0,60}"
)
ABOUT_THE_CHAT = _cue(
    r"\b(?:did|have) (?:i|you) (?:\w+ )?(?:say|said|tell|told|ask|asked|mention|mentioned)\b"
    r"|\bi (?:said|told)\b|\bwho (?:am i|are you)\b|\bhow are you\b|\bwhat can you do\b"
    r"|\b(?:my|your) name\?|\bmy (?:last|previous) (?:question|message)\b"
    r"|^(?:please |do you )?(?:remember|note that|keep in mind|fyi|call me)\b"
    r"|^(?:say|translate) (?:that|it)\b"
)
ABOUT_THE_USER = _cue(r"\b(?:we|our|my|I(?:'m| am| use| run| work| deploy))\b")
STATEMENT = _cue(r"\b(?:my|i|we|our)\b|^the [\w -]{1,40} (?:is|are|will be) ")
TROUBLE = _cue(
    r"\b(?:need|want|looking|wonder\w*|understand|curious|trying|stuck|broken|fail\w*|\w*errors?|bugs?|wrong"
    r"|crash\w*|slow|cannot|not|\w+n't)\b"
)
ACKNOWLEDGEMENT = _cue(r"^(?:(?:ok|okay|thanks|thank you|great|cool|got it|right|nice|good)\b[.,!]? +)+")
CONTINUATION = _cue(
    r"^(?:(?:and|also|so|now|what about|how about|same(?: thing| question)? for)\b ?)+(?:the one )?(?:for )?"
    r"| (?:too|as well)(?=\W*$)"
)
PRONOUN = _cue(
    r"\b(?:it|its|those|they|them|their|the same)\b|\bthere\W*$|\bthat(?: \w+)?\W*$"
    r"|\bthat (?:one|function|class|method|file|value|constant|option|setting|module)\b"
)
REWORKING = _cue(r"\b(?:elaborate|expand|clarify|shorter|simpler|sure|more details?|go on|tell me more)\b")

# The kind of answer that is wanted
EXPLANATION = _cue(
    r"\b(?:explain|describe|summari[sz]e|summary|(?<!to )compare|walk|overview|why|difference"
    r"|elaborate|understand)\b|\bhow (?:does|do|is|are|can|could|would|should|to)\b|\bwhat happens\b"
    r"|\bwhat does (?:\S+ ){1,3}(?:do|mean)\W*$"
)
# These ask for a lot, unless the message goes on to say what kind of answer it wants.
OVERVIEW = _cue(r"\b(?:all|every|each)\b|\bwhat(?:'s| is) (?:in|an?)\b|^(?:read|show|open|print|list)\b")
ABOUT_FAILURE = _cue(
    r"^\W*(?:why|how come|any ideas?|help)\b|\bwhy (?:is|does|did|do|am)\b"
    r"|\b(?:going on|wrong|happen(?:ed|ing))\W*$"
    r"|\b(?:fix|solve|debug|caus\w+|mean)(?: (?:this|it|that))?\W*$"
)
CHANGE = _cue(
    rf"{_BEFORE_ORDER}(?:add|create|rename|implement|change|make|generate|convert|remove|write)\b"
    r"|\bhow (?:to|\w+ (?:i|we)) (?:add|create|implement|make|write|start|install|migrate)\b"
)
ADVICE = _cue(
    r"\b(?:suggest|improve|fix|refactor|review|an example|any (?:bugs|problems|issues))\b"
    r"|\bhow (?:to|\w+ (?:i|you))\b|^(?:can|could) (?:i|we)\b|\bshould (?:i|we)\b"
)
PLACE = _cue(
    r"\bwhere\b|\b(?:which|what) (?:source )?(?:file|module|folder)s?\b"
    r"|\b(?:(?:definition|implementation|callers) of|(?:^|the )file (?:for|with|that))\b"
    r"|\bwh(?:o|at) (?:calls|uses)\b|\b(?:wo|où|dónde|onde|dove|waar|где)\b"
    r"|\b(?:datei|fichier|archivo|arquivo|файле)\b|哪个文件|哪里|どこ|どのファイル"
)
QUANTITY = _cue(r"\bhow (?:many|much|long|big|large)\b|\b(?:which|what) (?:\w+ )?(?:version|port)\b")
VALUE = _cue(r"\b(?:defaults?|value|set to)\b")
COUNT = _cue(r"\b(?:how many|count|number of)\b")
COMMAND = _cue(
    r"(?:^|[.,;:!] |\b(?:please|and|then|you) )(?:run|execute|build|use the \w+ tool)\b"
    r"|\b(?:last|latest|recent|current) (?:commits?|branch)\b|\buncommitted\b"
)
