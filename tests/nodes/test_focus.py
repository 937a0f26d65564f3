"""An explanation is pointed to a few lines of its evidence, and the user is shown the same ones."""

STEPS = "".join(f"    parcel.step_{number}()\n" for number in range(14))
DECIDING = "    # Refused.\n    if parcel.weight > parcel.limit:\n        raise Overweight(parcel)\n"
FILES = {"shipping.py": f"def ship(parcel):\n{STEPS}{DECIDING}{STEPS}"}
QUESTION = "What happens if a parcel that we ship is over the weight limit?"
ANSWER = "It raises `Overweight`."


def test_the_deciding_lines_stand_once_more_before_the_question(start):
    agent, model = start({"draft": ANSWER}, files=FILES)
    agent.ask(QUESTION)
    evidence, _, rest = model.prompts("draft")[0].partition("These lines decide it:")
    assert "step_0" in evidence
    assert "raise Overweight(parcel)" in rest
    assert "step_0" not in rest.partition("raise")[0]


def test_they_are_one_source_and_the_claim_points_at_it(start):
    turn = start({"draft": ANSWER}, files=FILES)[0].ask(QUESTION)
    first = turn["sources"][0]
    assert DECIDING.rstrip() in first["text"]
    assert first["text"] == "\n".join(
        FILES["shipping.py"].split("\n")[first["line"] - 1 :][: first["text"].count("\n") + 1]
    )
    assert turn["claims"][0]["sources"] == [0]


def test_they_are_shown_where_no_draft_passes(start):
    turn = start({"draft": "It raises `Unheard`."}, files=FILES)[0].ask(QUESTION)
    assert (turn["status"], turn["claims"]) == ("unconfirmed", [])
    assert DECIDING.rstrip() in turn["sources"][0]["text"]


def test_a_look_up_is_pointed_nowhere(start):
    agent, model = start({"draft": "It is 0.7.1."})
    agent.ask("What's the cookie version in package.json?")
    assert "These lines decide it" not in model.prompts("draft")[0]
