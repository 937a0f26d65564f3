from support.scripted import plan


def test_the_drafter_sees_the_conversation(start):
    agent, model = start({"draft": ["Hello!", "You are Alex."]})
    agent.ask("Hi, my name is Alex")
    turn = agent.ask("What is my name?")
    assert "my name is Alex" in model.prompts("draft")[1]
    assert (turn["answer"], turn["status"], turn["tool_calls"]) == ("You are Alex.", "general", [])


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
