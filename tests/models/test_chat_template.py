import pytest

from handrail.models.chat_template import UnusableTemplate, learn_layout
from support.model_servers import CHATML

HEADERS = (
    "{{ bos_token }}{% for m in messages %}<|head|>{{ m.role }}\n\n{{ m.content | trim }}<|eot|>{% endfor %}"
    "<|head|>assistant\n\n{{ '' }}"
)
NO_SYSTEM = (
    "{{ bos_token }}{% for m in messages %}"
    "{% if m.role == 'system' %}{{ raise_exception('No system') }}{% endif %}"
    "{{ '[INST] ' + m.content + ' [/INST]' if m.role == 'user' else m.content + eos_token }}{% endfor %}"
)
TURNS = ["Q1", "A1", "Q2"]


def test_chatml():
    layout = learn_layout(
        {"chat_template": [{"name": "default", "template": CHATML}], "eos_token": "<|im_end|>"}
    )
    assert layout.prompt("S", ["Q"]) == (
        "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n"
    )
    assert layout.stops == ("<|im_end|>",)


def test_another_family_gets_its_own_markers_and_stops():
    layout = learn_layout({"chat_template": HEADERS, "bos_token": "<s>", "eos_token": {"content": "</s>"}})
    assert layout.prompt("", TURNS) == (
        "<s><|head|>user\n\nQ1<|eot|><|head|>assistant\n\nA1<|eot|><|head|>user\n\nQ2<|eot|><|head|>assistant\n\n"
    )
    assert layout.stops == ("</s>", "<|eot|>")


def test_without_a_system_role_the_instructions_join_the_question_and_the_start_token_is_not_doubled():
    tokenizer = {"chat_template": NO_SYSTEM, "bos_token": "<s>", "eos_token": "</s>", "add_bos_token": True}
    assert learn_layout(tokenizer).prompt("S", TURNS) == "[INST] S\n\nQ1 [/INST]A1</s>[INST] Q2 [/INST]"


def test_markers_are_quoted_for_ollama():
    layout = learn_layout(
        {"chat_template": "{% for m in messages %}{{ m.content + '{{\"%s\n' }}{% endfor %}"}
    )
    assert r'{{ "{{\"%s\n" }}' in layout.for_ollama()


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        (None, "no chat template"),
        ("{% for m in messages %}Round {{ loop.index }}: {{ m.content }}{% endfor %}", "exactly"),
        ("{{ messages[-1].content }}", "drops or repeats"),
        ("{% for m in messages %}", "does not run"),
        ("{{ messages.__class__.__mro__[1] }}", "does not run"),
    ],
)
def test_a_template_that_cannot_be_reproduced_is_refused(template, reason):
    with pytest.raises(UnusableTemplate, match=reason):
        learn_layout({"chat_template": template})
