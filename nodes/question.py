"""A message, and what its wording shows before anything is searched."""

import re
from dataclasses import dataclass
from functools import cached_property

from ..core.paths import looks_like_file, path_tokens
from ..core.text import clip_middle
from ..core.vocabulary import ASKING_WORDS, HOUSEHOLD_NAMES, UNTELLING_WORDS
from ..core.words import FILLER_WORDS, key_words, split_words
from ..tools.search.query import is_foreign, read_query
from ..tools.search.wishes import premise_of
from . import cues

MAX_QUESTION_CHARS = 1200
MAX_PARTS = 3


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
        return cues.PROPER_NAME.findall(self.text)

    @cached_property
    def words(self) -> list[str]:
        """Its key words, without those of any file that it names."""
        return key_words(" ".join(w for w in self.text.split() if not looks_like_file(w.strip("`@,.?!:'\""))))

    @cached_property
    def plain_words(self) -> set[str]:
        """Its key words outside identifiers."""
        text = self.text
        for name in self.names:
            text = text.replace(name, " ")
        return set(Question(text).words)

    @cached_property
    def files(self) -> list[str]:
        return [
            token.lstrip("@").removeprefix("./") for token in path_tokens(self.text) if looks_like_file(token)
        ]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Other spellings and short forms of its words, each with the word that it stands for."""
        concepts = read_query(self.text).concepts
        return {
            other: concept.exact[0]
            for concept in concepts
            for other in concept.related
            if len(other) >= 4 and other[:4] == concept.exact[0][:4] and not concept.part_of
        }

    @cached_property
    def subject_words(self) -> list[str]:
        in_names = set(key_words(" ".join(self.names)))
        return [word for word in self.words if word in in_names or word not in ASKING_WORDS]

    @cached_property
    def telling_words(self) -> list[str]:
        """The words whose absence from a project would mean something. An aside has none."""
        in_names = set(key_words(" ".join(self.names)))
        words = (word for sentence in self.asking_sentences for word in sentence.words)
        return [word for word in dict.fromkeys(words) if word in in_names or word not in UNTELLING_WORDS]

    @cached_property
    def sole_name(self) -> str | None:
        """Its one identifier. With none, a lone telling word may be one, such as `echo` or `Context`."""
        plain = [
            word for word in re.findall(r"\w+", self.text) if set(key_words(word)) & {*self.telling_words}
        ]
        names = self.names or plain
        return names[0] if len(names) == 1 else None

    @cached_property
    def parts(self) -> list[str]:
        """The separate questions in it."""
        parts = [part.strip() for part in cues.PART_BREAK.split(self.text)]
        return parts if len(parts) <= MAX_PARTS and "\n" not in self.text else [self.text]

    @cached_property
    def is_english(self) -> bool:
        """Other languages' words are absent from most code, which says nothing about the subject."""
        words = split_words(re.sub(cues.CODE_NAME, " ", self.text))
        common = sum(word in FILLER_WORDS and len(word) > 2 for word in words)
        return common > 0 or (self.text.isascii() and (len(words) <= 3 or not any(map(is_foreign, words))))

    @cached_property
    def asks(self) -> bool:
        return bool(cues.QUESTION.search(self.text))

    @cached_property
    def requests(self) -> bool:
        return bool(cues.REQUEST.search(self.text))

    @cached_property
    def is_yes_or_no(self) -> bool:
        return bool(cues.YES_OR_NO.search(self.text)) and not (self.is_pasted or self.wants_proposal)

    @cached_property
    def wants_explanation(self) -> bool:
        asking = " ".join(one.text for one in self.asking_sentences)
        is_particular = self.wants_place or self.wishes & {"default", "quantity", "version", "parent"}
        is_overview = cues.OVERVIEW.search(asking) and not is_particular
        return bool(cues.EXPLANATION.search(asking) or is_overview) or self.wants_proposal

    @cached_property
    def presumes(self) -> bool:
        """Whether it states something that may be false."""
        return self.is_yes_or_no or self.takes_for_granted

    @cached_property
    def takes_for_granted(self) -> bool:
        """Whether it states a thing, as opposed to asking if it is so."""
        return "premise" in self.wishes and not self.is_pasted

    @cached_property
    def has_project_premise(self) -> bool:
        """As opposed to an aside, such as "Since we deploy on Heroku, …" or "Given all that, …"."""
        is_aside = cues.ABOUT_THE_USER.search(self.premise.text) or not self.premise.telling_words
        return self.takes_for_granted and not is_aside

    @cached_property
    def premise(self) -> "Question":
        return Question(premise_of(self.text))

    @cached_property
    def wants_proposal(self) -> bool:
        return self.wants_change or bool(cues.ADVICE.search(self.text) and not self._seeks_a_name)

    @cached_property
    def wants_place(self) -> bool:
        return bool(cues.PLACE.search(self.text))

    @cached_property
    def wishes(self) -> frozenset[str]:
        return read_query(self.text).wishes

    @cached_property
    def is_about_use(self) -> bool:
        """Whether it asks where a name is used, as opposed to defined."""
        return "uses" in self.wishes

    @cached_property
    def wants_quantity(self) -> bool:
        return bool(cues.QUANTITY.search(self.text))

    @cached_property
    def wants_value(self) -> bool:
        return bool(cues.VALUE.search(self.text))

    @cached_property
    def wants_change(self) -> bool:
        """Whether it asks for something new, which may well have a name that the project lacks."""
        return bool(cues.CHANGE.search(self.text)) and not self._seeks_a_name

    @cached_property
    def _seeks_a_name(self) -> bool:
        """Such as "I want to change `pay`. Which file calls it?", whatever the reason for asking."""
        last = self.sentences[-1]
        return bool(self.names) and last.wants_place and not cues.CHANGE.search(last.text)

    @cached_property
    def wants_count(self) -> bool:
        return bool(cues.COUNT.search(self.text))

    @cached_property
    def wants_run(self) -> bool:
        return bool(cues.COMMAND.search(self.text))

    @cached_property
    def has_several_steps(self) -> bool:
        return self.requests and bool(cues.SEVERAL_STEPS.search(self.text))

    @cached_property
    def mentions_project(self) -> bool:
        mentions = cues.THE_PROJECT.search(self.text) or cues.US.search(self.text)
        return bool(mentions) and not cues.OFF_TOPIC.search(self.text)

    @cached_property
    def is_surely_general(self) -> bool:
        is_general = cues.SURELY_GENERAL.search(self.text) or cues.OFF_TOPIC.search(self.text)
        return bool(is_general) and not self.mentions_project

    @cached_property
    def sounds_general(self) -> bool:
        perhaps = bool(cues.PERHAPS_GENERAL.search(self.text)) and not self.mentions_project
        return perhaps or self.is_surely_general

    @cached_property
    def asks_what_it_is(self) -> bool:
        return bool(cues.WHAT_IT_IS.fullmatch(self.text))

    @cached_property
    def is_pasted(self) -> bool:
        """Several lines, such as output or code, whose names need not be the project's."""
        return self.text.count("\n") > 1

    @cached_property
    def is_small_talk(self) -> bool:
        """A greeting, a remark that asks for nothing, or a question about the chat."""
        if cues.GREETING.fullmatch(self.text) or cues.ABOUT_THE_CHAT.search(self.text):
            return True
        wants_help = self.asks or self.requests or self.wants_proposal or cues.TROUBLE.search(self.text)
        return bool(cues.STATEMENT.search(self.text)) and not (wants_help or self.is_pasted)

    @cached_property
    def sentences(self) -> list["Question"]:
        return [Question(text) for text in re.split(r"(?<=[.!?])\s+", self.text)]

    @cached_property
    def asking_sentences(self) -> list["Question"]:
        """Without those that only set the scene."""
        pieces = [Question(text) for text in re.split(r"(?<=[.!?])\s+|(?<=\w): +(?=wh|how)", self.text)]
        return [one for one in pieces if one.asks or one.requests or one.names] or pieces

    @cached_property
    def refers_back(self) -> bool:
        asks_again = cues.REWORKING.search(self.text) and not self.telling_words
        is_fragment = (
            self.asks and len(self.text.split()) <= 3 and not (self.names or cues.OPENER.match(self.text))
        )
        return bool(
            asks_again or (is_fragment and not self.continues) or cues.PRONOUN.search(self.parts[0])
        ) or not key_words(self.text)

    @cached_property
    def continues(self) -> bool:
        """Such as "And the mail port?", which asks the last question again of something else."""
        return bool(cues.CONTINUATION.search(self.text))


def code_names(text: str) -> list[str]:
    quoted = [name.removesuffix("()") for name in cues.BACKTICKED.findall(text) if " " not in name]
    names = [*quoted, *cues.CODE_NAME.findall(re.sub(r"\S*[/\\]\S*", " ", text))]
    return [name for name in dict.fromkeys(names) if not (looks_like_file(name) or name in HOUSEHOLD_NAMES)]
