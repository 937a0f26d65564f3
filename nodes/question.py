"""What the wording of a message shows, before anything is searched.

These cues only give a head start. A wrong one costs a search, and Ralph can still send the turn for more.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ..core.paths import looks_like_file
from ..core.text import clip_middle
from ..core.words import FILLER_WORDS, key_words, split_words
from ..tools.search.query import read_query
from .vocabulary import ASKING_WORDS, HOUSEHOLD_NAMES, UNTELLING_WORDS

MAX_QUESTION_CHARS = 1200
MAX_PARTS = 3


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ASKING_WORD = r"(?:what|which|where|when|who|whose|how|why)"
_AUXILIARY = r"(?:is|are|was|were|does|do|did|can|could|has|have|will|would|should)"
_CODE_NAME = re.compile(
    r"""(?<![\w-])(?: --[a-z][\w-]+              # an option
      | [A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]+)+  # a dotted name
      | [A-Za-z_$][\w$]*(?=\(\))                 # a call
      | \w*[A-Za-z0-9]_\w+ | _+[A-Za-z]\w*       # snake case
      | [A-Za-z][a-z0-9]+[A-Z]\w* | [A-Z]{2,}[a-z]{2,}\w*  # camel case
    )""",
    re.VERBOSE,
)
_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z0-9]+(?![\w.]\w)")
_BACKTICKED = re.compile(r"`([^`\n]{1,80})`")

_PART_BREAK = _cue(
    rf"(?<=\?)\s+(?=\w)|(?:,? and(?: also)?|;) (?=(?:(?:in|on|to|for|at) )?{_ASKING_WORD}\b)|, and (?=the )"
)

_PROJECT = _cue(
    r"\b(?:this|the|our|my) (?:project|repo|repository|code ?base|code|app|application|library|package|tool"
    r"|source|server|service|framework|cli|tests?)\b|\b(?:our|we|here|where|anywhere|built-in)\b"
    r"|\b(?:which|what) (?:file|module|class|test)s?\b|\b(?:defined|declared|implemented|configured)\b"
)
_GENERAL = _cue(
    r"\bwhat(?: is|'s| are) (?:an? |the difference\b)|\bdifference between\b|\bstands? for\b"
    r"|(?<!you )\bmeans?\b|\b(?:in general|generally)\b|^write (?:me )?an? "
    r"|\bin (?:python|javascript|typescript|git|sql|bash|linux|css|rust|java)\b"
    r"|\d (?:[-+*/x]|times|plus|minus|divided by) \d"
)
_WHAT_IT_IS = _cue(
    r"(?:what(?:'s| is| are| does| do)|who (?:is|was)|explain|define) "
    r"(?!the |my )\S+(?: \S+)?(?: do| for)?\W*"
)
_CONVERSATION = _cue(
    r"\b(?:did|have) (?:i|you) (?:\w+ )?(?:say|said|tell|told|ask|asked|mention|mentioned)\b"
    r"|\bi (?:said|told)\b|\bwho (?:am i|are you)\b|\bhow are you\b|\bwhat can you do\b"
    r"|^(?:please |do you )?(?:remember|note that|keep in mind)\b"
)
_ABOUT_USER = _cue(r"\b(?:my|i|i'm|me)\b")
_GREETING = _cue(r"(?:hi|hello|hey|thanks|thank you|ok|okay|good \w+|bye|great|cool)\b[\w ]{0,12}[\s.!]*")
_REQUEST = _cue(
    r"(?:^|[.,;:!] |\b(?:please|and|then|you|to) )(?:list|show|find|search|read|open|run|execute|check"
    r"|explain|describe|summari[sz]e|compare|count|tell|give|look|print|trace|review|write|make|create"
    r"|fix|help|point)\b"
)
_QUESTION = _cue(rf"[?\uff1f]|^(?:{_ASKING_WORD}|{_AUXILIARY})\b")
_YES_OR_NO = _cue(rf"^{_AUXILIARY}\b(?! you\b)|\b(?:right|correct|true|\w+n't (?:it|they|we))\?")
_PRESUMING = _cue(r"^(?:why|since|because|given|as|now that)\b")
_EXPLANATION = _cue(
    r"\b(?:explain|describe|summari[sz]e|summary|compare|walk|overview|review|why|suggest|improve|fix)\b"
    r"|\bhow (?:does|do|is|are|can|could|would|should|to)\b|\bwhat happens\b|\b(?:all|every|each)\b"
    r"|\bwhat does (?:\S+ ){1,3}do\W*$|\bwhat(?:'s| is) in\b|^(?:read|show|open|print)\b|^list\b"
)
_NEW_CODE = _cue(r"\b(?:write|suggest|improve|fix|example|refactor)\b|\bhow (?:to|\w+ (?:i|we|you))\b")
_PLACE = _cue(
    r"\bwhere\b|\b(?:which|what) (?:source )?(?:file|module)s?\b|\bdefinition of\b"
    r"|\bwh(?:o|at) (?:calls|uses)\b"
    r"|\b(?:wo|où|dónde|onde|dove|waar|где)\b|\b(?:datei|fichier|archivo|arquivo|файле)\b|哪个文件|哪里|どこ|どのファイル"
)
_QUANTITY = _cue(r"\bhow (?:many|much|long|big|large)\b|\b(?:which|what) (?:\w+ )?(?:version|port)\b")
_RUN = _cue(r"(?:^|[.,;:!] |\b(?:please|and|you) )(?:run|execute|build|use the \w+ tool)\b")
_SEVERAL_STEPS = _cue(r"\b(?:then|after that|afterwards|step by step)\b")
_CONTINUATION = _cue(r"^(?:and|also|so|what about|how about|same for)\b")
_PRONOUN = _cue(
    r"\b(?:it|its|those|they|them|their|the same)\b|\bthere\W*$|\bthat(?: \w+)?\W*$"
    r"|\bthat (?:one|function|class|method|file|value|constant|option|setting|module)\b"
)


@dataclass(frozen=True)
class Question:
    text: str
    """Clipped to a size that any prompt can hold."""

    @classmethod
    def of(cls, message: str) -> "Question":
        return cls(clip_middle(message.strip(), MAX_QUESTION_CHARS))

    @cached_property
    def names(self) -> list[str]:
        """Identifiers, as opposed to plain words."""
        return code_names(self.text)

    @cached_property
    def proper_names(self) -> list[str]:
        return _PROPER_NAME.findall(self.text)

    @cached_property
    def words(self) -> list[str]:
        """Its key words, without those of any file that it names."""
        return key_words(" ".join(w for w in self.text.split() if not looks_like_file(w.strip("`@,.?!:'\""))))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Other spellings and short forms of its words, each with the word that it stands for."""
        concepts = read_query(self.text).concepts
        return {
            other: concept.exact[0]
            for concept in concepts
            for other in concept.related
            if other[:4] == concept.exact[0][:4]
        }

    @cached_property
    def subject_words(self) -> list[str]:
        in_names = set(key_words(" ".join(self.names)))
        return [word for word in self.words if word in in_names or word not in ASKING_WORDS]

    @cached_property
    def telling_words(self) -> list[str]:
        """The words whose absence from a project would mean something. An aside has none."""
        sentences = [Question(text) for text in re.split(r"(?<=[.!?])\s+", self.text)]
        asking = [one for one in sentences if one.asks or one.requests or one.names] or sentences
        in_names = set(key_words(" ".join(self.names)))
        words = (word for sentence in asking for word in sentence.words)
        return [word for word in dict.fromkeys(words) if word in in_names or word not in UNTELLING_WORDS]

    @cached_property
    def parts(self) -> list[str]:
        """The separate questions in it."""
        parts = [part.strip() for part in _PART_BREAK.split(self.text)]
        return parts if len(parts) <= MAX_PARTS and "\n" not in self.text else [self.text]

    @cached_property
    def is_english(self) -> bool:
        """Other languages' words are absent from most code, which says nothing about the subject."""
        words = split_words(re.sub(_CODE_NAME, " ", self.text))
        common = sum(word in FILLER_WORDS and len(word) > 2 for word in words)
        return common > 0 or (len(words) <= 3 and self.text.isascii())

    @cached_property
    def asks(self) -> bool:
        return bool(_QUESTION.search(self.text))

    @cached_property
    def requests(self) -> bool:
        return bool(_REQUEST.search(self.text))

    @cached_property
    def is_yes_or_no(self) -> bool:
        return bool(_YES_OR_NO.search(self.text)) and not self.is_pasted

    @cached_property
    def wants_explanation(self) -> bool:
        return bool(_EXPLANATION.search(self.text))

    @cached_property
    def presumes(self) -> bool:
        """Whether it states something that may be false."""
        return self.is_yes_or_no or (bool(_PRESUMING.search(self.text)) and not self.is_pasted)

    @cached_property
    def wants_code(self) -> bool:
        return bool(_NEW_CODE.search(self.text))

    @cached_property
    def wants_place(self) -> bool:
        return bool(_PLACE.search(self.text))

    @cached_property
    def is_about_use(self) -> bool:
        """Whether it asks where a name is used, as opposed to defined."""
        return read_query(self.text).asks_for_uses

    @cached_property
    def wants_quantity(self) -> bool:
        return bool(_QUANTITY.search(self.text))

    @cached_property
    def wants_run(self) -> bool:
        return bool(_RUN.search(self.text))

    @cached_property
    def has_several_steps(self) -> bool:
        return self.requests and bool(_SEVERAL_STEPS.search(self.text))

    @cached_property
    def mentions_project(self) -> bool:
        return bool(_PROJECT.search(self.text))

    @cached_property
    def sounds_general(self) -> bool:
        return bool(_GENERAL.search(self.text)) and not self.mentions_project

    @cached_property
    def asks_what_it_is(self) -> bool:
        return bool(_WHAT_IT_IS.fullmatch(self.text))

    @cached_property
    def is_pasted(self) -> bool:
        """Several lines, such as output or code, whose names need not be the project's."""
        return self.text.count("\n") > 1

    @cached_property
    def is_about_user(self) -> bool:
        return bool(_ABOUT_USER.search(self.text))

    @cached_property
    def is_small_talk(self) -> bool:
        """A greeting, something that the user says of themselves, or a question about the chat."""
        if _GREETING.fullmatch(self.text) or _CONVERSATION.search(self.text):
            return True
        return self.is_about_user and not (self.asks or self.requests or "\n" in self.text)

    @cached_property
    def refers_back(self) -> bool:
        return bool(_PRONOUN.search(self.parts[0])) or not key_words(self.text)

    @cached_property
    def continues(self) -> bool:
        """Such as "And the mail port?", which asks the last question again of something else."""
        return bool(_CONTINUATION.search(self.text))


def code_names(text: str) -> list[str]:
    quoted = [name.removesuffix("()") for name in _BACKTICKED.findall(text) if " " not in name]
    names = [*quoted, *_CODE_NAME.findall(re.sub(r"\S*[/\\]\S*", " ", text))]
    return [name for name in dict.fromkeys(names) if not (looks_like_file(name) or name in HOUSEHOLD_NAMES)]
