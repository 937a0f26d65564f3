"""The checks in code: a path, name, number or quotation was shown to the model, or follows from what was."""

import re
from collections.abc import Iterable

from ..core.numbers import derived_numbers, numbers_in
from ..core.paths import looks_like_file, path_tokens
from ..core.syntax import BACKTICKED, code_names, quotations
from ..core.words import split_words, stem

# What any programmer may write in backticks without having read it in the project.
LANGUAGE_WORDS = """
true false none null nil undefined nan if else elif for while try except catch finally return raise throw
async await yield import self this str string int integer float number bool boolean list array dict object
function class bytes tuple set not and or in is
"""
_LANGUAGE_STEMS = frozenset(map(stem, LANGUAGE_WORDS.split()))
_WORD = re.compile(r"[^\W\d]\w*")
_LINES = re.compile(r"(?:\b[Ll]ines? |(?<=[a-z]):)\d+(?:(?:-| to | and )\d+)?")
_LIST_NUMBER = re.compile(r"^\d+[.)] ", re.MULTILINE)


class Shown:
    """The text that a draft may draw on."""

    def __init__(self, text: str, line_numbers: Iterable[int] = ()) -> None:
        self._text = text
        self._folded = _folded(text)
        self._words = {stem(word) for word in (*map(_folded, _WORD.findall(text)), *split_words(text))}
        self._numbers = numbers_in(text)
        self._line_numbers = set(line_numbers)

    def lacks(self, sentence: str, deciding_lines: Iterable[str]) -> list[str]:
        """What the sentence states that is not here. A number may be worked out from its deciding lines."""
        sentence = _LINES.sub(
            lambda lines: " " if numbers_in(lines[0]) <= self._line_numbers else lines[0], sentence
        )
        paths = [token.removeprefix("./") for token in path_tokens(sentence) if _is_path(token)]
        missing = [path for path in paths if not re.search(rf"(?<![\w-]){re.escape(path)}", self._text)]
        for path in paths:
            sentence = sentence.replace(path, " ")
        for quotation in quotations(sentence):
            missing += [word for word in _WORD.findall(quotation) if not self._has_word(word)]
        # Outside backticks a name may be prose, as "WebSocket" is for `websockets`.
        for name in code_names(BACKTICKED.sub(" ", sentence)):
            missing += (
                [name] if any(_folded(part) not in self._folded for part in _WORD.findall(name)) else []
            )
        stated = numbers_in(_LIST_NUMBER.sub("", sentence))
        derived = derived_numbers(deciding_lines, stated & self._numbers)
        allowed = self._numbers | derived
        missing += [f"{number:g}" for number in sorted(stated - allowed)]
        return list(dict.fromkeys(missing))

    def has_code(self, block: str) -> bool:
        """Whether a fenced block only quotes."""
        lines = (line.strip() for line in block.split("\n")[1:-1])
        return all(line in self._text or line == "..." for line in lines)

    def _has_word(self, word: str) -> bool:
        return len(word) < 2 or stem(_folded(word)) in self._words or stem(word.lower()) in _LANGUAGE_STEMS


def _is_path(token: str) -> bool:
    """With a folder before it, any ending makes a file."""
    return looks_like_file(token) or bool(re.search(r"[^\W\d]/[\w-]+\.[a-z]{2,8}$", token))


def _folded(text: str) -> str:
    return text.replace("_", "").replace("-", "").lower()
