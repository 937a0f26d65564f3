import pytest

from handrail.graph.agent import Agent
from handrail.sessions.forking import fork_session
from handrail.sessions.listing import get_session
from handrail.sessions.recall import MAX_MENTIONS, WORDS, recall
from support.agents import chatty
from support.scripted import ScriptedModel


def recalled(agent, text):
    session = get_session(agent.database, agent.session)
    return recall(agent.database, session, text, before=session["turns"] + 1)


def after(root, *messages):
    """An agent that has been sent the messages. The rules are off, so that no turn searches."""
    agent = chatty(root, rules=False, review="off")
    for message in [*messages, "bye"]:
        agent.ask(message)
    return agent


def test_a_fact_from_turn_1_reaches_the_prompt_of_turn_200_and_the_prompt_does_not_grow(root):
    model = ScriptedModel(draft="Noted.")
    with Agent(root, chat_model=model, rules=False, review="off") as agent:
        agent.ask("My staging password hint is marmalade.")
        for turn in range(2, 200):
            agent.ask(f"What is my staging password hint{f' today, try {turn}' if turn % 2 else ''}?")
        assert agent.ask("What is my staging password hint today?")["turn"] == 200
        lists = [mentions for _, _, mentions in agent.database.under((WORDS,))]
    prompts = model.prompts("draft")
    assert "marmalade" in prompts[-1]
    assert len(prompts[-1]) <= max(map(len, prompts[:20])) + 20
    assert max(map(len, lists)) == MAX_MENTIONS


@pytest.mark.usefixtures("either_database")
def test_a_rare_word_counts_more_and_a_repeated_question_counts_once(root):
    common = [f"How is the server {verb}?" for verb in ("started", "stopped", "built", "tested")]
    with after(root, "Where is the walrus?", *common, *["Why the walrus?"] * 3) as agent:
        assert [turn["turn"] for turn in recalled(agent, "walrus server")] == [8, 5, 4]
        assert recalled(agent, "penguin") == []
        assert recalled(agent, "?") == []


def test_a_correction_comes_before_what_it_corrects(root):
    with after(root, "We deploy on Fridays.", "hi", "We deploy on Mondays now.") as agent:
        assert [turn["turn"] for turn in recalled(agent, "When do we deploy?")] == [3, 1]


def test_the_stated_sentence_is_found_in_a_long_message(root):
    message = "Here is some background. " * 60 + "Our release captain is Ingrid. " + "That is all. " * 60
    with after(root, message) as agent:
        assert "Our release captain is Ingrid." in recalled(agent, "Who is the captain?")[0]["question"]


def test_a_fork_recalls_only_the_turns_that_it_took(root):
    with after(root, "My cat is Miso.", "hi", "My cat is Udon.") as agent:
        agent.resume(fork_session(agent.database, get_session(agent.database, agent.session), 2)["id"])
        assert [turn["question"] for turn in recalled(agent, "cat")] == ["My cat is Miso."]


def test_a_dropped_turn_is_not_recalled(root):
    with chatty(root, [KeyboardInterrupt(), "Hello."], rules=False) as agent:
        agent.ask("My cat is Miso.")
        agent.ask("hi")
        assert recalled(agent, "cat") == []
