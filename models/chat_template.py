"""Turning a Hugging Face model's own chat template (Jinja) into one for Ollama (Go).

Ollama would guess from a list of look-alikes, and a wrong guess makes a model answer badly with no error.
So the model's template is run on sample conversations to learn what it puts around each message, and the
result is used only if it reproduces other conversations exactly.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NoReturn, cast

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .errors import Unimportable
from .server import Json

Render = Callable[[str, Sequence[str]], str]
"""A prompt from a system message (or "") and the turns, which alternate from the user to the user."""

_MARKS = ("@system@", "@first@", "@answer@", "@second@")
_TRIALS = (
    ("Be brief.", ["One?"]),
    ("", ["One?"]),
    ("Be brief.\nBe kind.", ["One?", "Two.", "Three\n\n{four}?", 'Five "six".', "Seven?"]),
    ("", ["One?", "Two.", "Three?", "Four.", "Five?"]),
)
_TODAY = "@today@"
# Ollama learns that a model can think, and between which tags, from the text around `.Thinking`.
_GO_THOUGHT = "{{ if .Thinking }}<think>\n{{ .Thinking }}\n</think>\n{{ end }}"
_GO_TEMPLATE = """
{{- if .System }}%(before_system)s{{ .System }}%(after_system)s
{{- else }}%(without_system)s{{ end }}
{{- range $i, $_ := .Messages }}
  {{- $last := eq (len (slice $.Messages $i)) 1 }}
  {{- if eq .Role "assistant" }}%(thought)s{{ .Content }}
    {{- if not $last }}%(after_answer)s{{ end }}
  {{- else if eq .Role "user" }}{{ .Content }}
    {{- if $last }}%(after_last_question)s
    {{- else }}%(after_question)s{{ end }}
  {{- end }}
{{- end }}""".strip()


@dataclass(frozen=True)
class ChatLayout:
    """The text that stands around the messages."""

    before_system: str
    after_system: str
    without_system: str
    after_question: str
    after_answer: str
    after_last_question: str

    def prompt(self, system: str, turns: Sequence[str]) -> str:
        start = self.before_system + system + self.after_system if system else self.without_system
        endings = (self.after_question, self.after_answer)
        earlier = "".join(turn + endings[position % 2] for position, turn in enumerate(turns[:-1]))
        return start + earlier + turns[-1] + self.after_last_question

    def for_ollama(self, thought: str = "") -> str:
        """The same as `prompt`. Each text is quoted, so that none of it is read as template code."""
        quoted = {name: _printed(text) for name, text in asdict(self).items()}
        return _GO_TEMPLATE % {**quoted, "thought": thought}


@dataclass(frozen=True)
class ChatTemplate:
    plain: ChatLayout
    thinking: ChatLayout | None
    """For a model whose thinking can be switched on."""
    stops: tuple[str, ...]

    def for_ollama(self) -> str:
        if self.thinking is None:
            return self.plain.for_ollama()
        thinking, plain = self.thinking.for_ollama(_GO_THOUGHT), self.plain.for_ollama()
        return "{{ if .Think }}" + thinking + "{{ else }}" + plain + "{{ end }}"


def learn_template(tokenizer: Json) -> ChatTemplate:
    """`tokenizer` is the content of `tokenizer_config.json`. Raises `Unimportable`."""
    plain, thinking = _learn_layout(tokenizer, think=False), None
    # Such a template switches thinking off by starting the reply with an empty thought.
    if "</think>" in plain.after_last_question:
        with suppress(Unimportable):
            thinking = _learn_layout(tokenizer, think=True)
    # A model may end its turn with another token than the one that ends a text.
    end_of_turn = re.match(r"\s*(<[^<>\s]+>)", plain.after_answer)
    stops = {special_token(tokenizer, "eos_token"), end_of_turn[1] if end_of_turn else ""} - {""}
    return ChatTemplate(plain, None if thinking == plain else thinking, tuple(sorted(stops)))


def _printed(text: str) -> str:
    parts = ("{{ " + json.dumps(part, ensure_ascii=False) + " }}" for part in text.split(_TODAY))
    return "{{ currentDate }}".join(parts)


def _learn_layout(tokenizer: Json, think: bool) -> ChatLayout:
    try:
        render = _renderer(tokenizer, think)
        layout = _measure(render)
        faithful = all(layout.prompt(system, turns) == render(system, turns) for system, turns in _TRIALS)
    except (TemplateError, TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise Unimportable(f"its chat template does not run here ({error})") from None
    if not faithful:
        raise Unimportable("its chat template cannot be carried over to Ollama exactly")
    return layout


def _measure(render: Render) -> ChatLayout:
    system, *turns = _MARKS
    gaps = re.split("|".join(_MARKS), render(system, turns))
    if len(gaps) != len(_MARKS) + 1:
        raise Unimportable("its chat template drops or repeats messages")
    before_system, after_system, after_question, after_answer, after_last_question = gaps
    return ChatLayout(
        before_system,
        after_system,
        render("", turns).partition(turns[0])[0],
        after_question,
        after_answer,
        after_last_question,
    )


class _Generation(Extension):
    """Marks the model's own words for training, and changes nothing in the prompt."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _renderer(tokenizer: Json, think: bool) -> Render:
    # The template is someone else's code. These options are the ones that it was written for.
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols", _Generation]
    )
    template = environment.from_string(template_source(tokenizer))
    tokens = {
        name: special_token(tokenizer, name) for name in ("bos_token", "eos_token", "pad_token", "unk_token")
    }

    def run(system: str, turns: Sequence[str]) -> str:
        messages = [{"role": "system", "content": system}] if system else []
        messages += [
            {"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(turns)
        ]
        text = template.render(
            messages=messages,
            add_generation_prompt=True,
            enable_thinking=think,
            strftime_now=_today,
            raise_exception=_refuse,
            **tokens,
        )
        # Ollama adds this token itself where the tokenizer asks for it.
        return text.removeprefix(tokens["bos_token"]) if tokenizer.get("add_bos_token") else text

    def run_without_system_role(system: str, turns: Sequence[str]) -> str:
        return run("", [f"{system}\n\n{turns[0]}", *turns[1:]] if system else turns)

    try:
        return run if _MARKS[0] in run(_MARKS[0], ["Hello"]) else run_without_system_role
    except TemplateError:
        return run_without_system_role


def template_source(tokenizer: Json) -> str:
    source = tokenizer.get("chat_template")
    if isinstance(source, list):
        named = cast(list[Json], source)
        source = next((entry["template"] for entry in named if entry["name"] == "default"), None)
    if not source or not isinstance(source, str):
        raise Unimportable("it has no chat template, so it is not a chat model")
    return source


def special_token(tokenizer: Json, name: str) -> str:
    value: Any = tokenizer.get(name) or ""
    return value if isinstance(value, str) else value["content"]


def _today(_format: str) -> str:
    return _TODAY


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
