import pytest

from support.scripted import plan


def test_the_drafter_sees_the_conversation(start):
    agent, model = start({"draft": ["Hello!", "You are Alex."]})
    agent.ask("Hi, my name is Alex")
    turn = agent.ask("What is my name?")
    assert "my name is Alex" in model.prompts("draft")[1]
    assert (turn["answer"], turn["status"], turn["tool_calls"]) == ("You are Alex.", "general", [])


def test_a_question_after_small_talk_inherits_nothing(start):
    agent, _ = start({"draft": "Fine."})
    agent.ask("Hi, my name is Alex")
    assert [call["args"] for call in agent.ask("and where is it set?")["tool_calls"]] == [
        {"query": "and where is it set?"}
    ]


def test_planner_and_selector_see_the_conversation(start):
    agent, model = start({"draft": "Fine.", "plan": [plan(), plan("Look")]}, rules=False)
    agent.ask("Hi, my name is Alex")
    agent.ask("Go on")
    assert "Alex" in model.prompts("plan")[1]
    assert "Alex" in model.prompts("select")[0]


def test_an_old_fact_is_recalled_and_the_prompt_does_not_grow(start):
    agent, model = start({"draft": "Noted."})
    agent.ask("My favourite editor is Helix.")
    for number in range(30):
        agent.ask(f"I had {number + 10} apples today.")
    turn = agent.ask("What is my favourite editor?")
    prompts = model.prompts("draft")
    assert "Helix" in prompts[-1]
    assert turn["tool_calls"] == []
    assert len(prompts[-2]) == len(prompts[10])


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("Hi, I'm Alex", "what's my name?"),
        ("Hi, my name is Alex. Which port does the cache use?", "What is my name?"),
        ("We deploy on Tuesdays.", "When do we deploy?"),
        ("The deadline is Friday", "When is the deadline?"),
        ("I live in Berlin", "Where do I live?"),
    ],
)
def test_what_the_user_said_is_answered_from_the_conversation(start, told, asked):
    agent, model = start({"draft": "As you told me."})
    agent.ask(told)
    turn = agent.ask(asked)
    assert (turn["status"], turn["sources"]) == ("general", [])
    assert told in model.prompts("draft")[-1]
