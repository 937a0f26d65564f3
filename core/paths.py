"""Recognising file paths in prose."""

import re

_ENDINGS = """
bash bat c cc cfg cjs conf cpp cs css csv cts env go gradle h hpp html in ini ipynb java js json json5 jsonc
jsx kt lock log lua md mdx mjs mod mts php properties proto py pyi rb rs rst scss sh sql svelte swift tf toml
ts tsx txt vue xml yaml yml
"""
FILE_ENDINGS = frozenset(_ENDINGS.split())
# Products whose names look like files.
_NOT_FILES = re.compile(r"(node|next|nuxt|vue|react|express|three|d3|chart|angular|nest|ember)\.js", re.I)
_TOKEN = re.compile(r"(?<![\w:/.@\\-])@?[\w./\\~-]*[\w/]")


def path_tokens(text: str) -> list[str]:
    """Every run of characters that could be a path, without the punctuation around it."""
    return list(dict.fromkeys(_TOKEN.findall(re.sub(r"\w+://\S+", " ", text))))


def looks_like_file(token: str) -> bool:
    stem, _, ending = token.rpartition(".")
    return bool(stem) and ending.lower() in FILE_ENDINGS and not _NOT_FILES.fullmatch(token)
