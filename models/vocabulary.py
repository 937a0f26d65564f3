"""A Hugging Face tokenizer in the terms of a GGUF file."""

from dataclasses import dataclass

from gguf import TokenType

from .server import Json

_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|%s"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp knows each way of splitting text into words by a name. Under a wrong one a model still answers,
# but reads code in tokens that it never saw in training. The key is the steps, and whether a word that
# is a token is taken whole.
_SPLITTERS: dict[tuple[tuple[str, ...], bool], str] = {
    (("ByteLevel",), False): "gpt-2",
    (("Digits", "ByteLevel"), False): "smollm",
    ((_WORDS % r"\p{N}{1,3}",), True): "llama-bpe",
    ((_WORDS % r"\p{N}{1,3}",), False): "smaug-bpe",
    ((_WORDS % r"\p{N}",), False): "qwen2",
}


@dataclass(frozen=True)
class Vocabulary:
    splitter: str
    tokens: list[str]
    kinds: list[TokenType]
    merges: list[str]


def read_vocabulary(tokenizer: Json, size: int) -> Vocabulary | None:
    """`tokenizer` is the content of `tokenizer.json`. None for any kind but a known byte-level BPE."""
    model = tokenizer["model"]
    splitter = _SPLITTERS.get((_steps(tokenizer), bool(model.get("ignore_merges"))))
    if model["type"] != "BPE" or splitter is None:
        return None
    # The weights may have more rows than there are tokens.
    tokens, kinds = [f"[PAD{number}]" for number in range(size)], [TokenType.UNUSED] * size
    for token, number in model["vocab"].items():
        tokens[number], kinds[number] = token, TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    merges = [pair if isinstance(pair, str) else " ".join(pair) for pair in model["merges"]]
    return Vocabulary(splitter, tokens, kinds, merges)


def _steps(tokenizer: Json) -> tuple[str, ...]:
    splitter: Json = tokenizer.get("pre_tokenizer") or {"pretokenizers": []}
    steps: list[Json] = splitter.get("pretokenizers", [splitter])
    if not all(step.get("individual_digits", True) for step in steps):
        return ()
    # A ByteLevel step without its regex splits nothing.
    return tuple(
        step["pattern"].get("Regex", "") if step["type"] == "Split" else step["type"]
        for step in steps
        if step.get("use_regex", True)
    )
