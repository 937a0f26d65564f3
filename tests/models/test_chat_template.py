import pytest

from handrail.models.chat_template import learn_template
from handrail.models.errors import Unimportable
from support.model_servers import CHATML
from support.tiny_models import SWITCHABLE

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
    template = learn_template(
        {"chat_template": [{"name": "default", "template": CHATML}], "eos_token": "<|im_end|>"}
    )
    assert template.plain.prompt("S", ["Q"]) == (
        "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n"
    )
    assert template.stops == ("<|im_end|>",)


def test_another_family_gets_its_own_markers_and_stops():
    template = learn_template(
        {"chat_template": HEADERS, "bos_token": "<s>", "eos_token": {"content": "</s>"}}
    )
    assert template.plain.prompt("", TURNS) == (
        "<s><|head|>user\n\nQ1<|eot|><|head|>assistant\n\nA1<|eot|><|head|>user\n\nQ2<|eot|><|head|>assistant\n\n"
    )
    assert template.stops == ("</s>", "<|eot|>")


def test_without_a_system_role_the_instructions_join_the_question_and_the_start_token_is_not_doubled():
    tokenizer = {"chat_template": NO_SYSTEM, "bos_token": "<s>", "eos_token": "</s>", "add_bos_token": True}
    assert (
        learn_template(tokenizer).plain.prompt("S", TURNS) == "[INST] S\n\nQ1 [/INST]A1</s>[INST] Q2 [/INST]"
    )


def test_markers_are_quoted_for_ollama():
    template = learn_template(
        {"chat_template": "{% for m in messages %}{{ m.content + '{{\"%s\n' }}{% endfor %}"}
    )
    assert r'{{ "{{\"%s\n" }}' in template.for_ollama()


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
    with pytest.raises(Unimportable, match=reason):
        learn_template({"chat_template": template})


def test_thinking_is_switchable_only_where_the_template_has_a_switch():
    template = learn_template({"chat_template": SWITCHABLE})
    assert template.plain.prompt("S", ["Q"]).endswith(
        "/no_think S<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
    )
    assert template.thinking.prompt("S", ["Q"]).endswith(
        "/think S<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n"
    )
    assert ".Thinking" in template.for_ollama()
    assert ".Think" not in learn_template({"chat_template": CHATML}).for_ollama()


def test_the_date_is_that_of_each_request():
    assert 'Date: " }}{{ currentDate }}' in learn_template({"chat_template": SWITCHABLE}).for_ollama()
