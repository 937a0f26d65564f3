"""An explanation comes with the few lines of its evidence that most likely decide it."""

STEPS = "".join(f"    parcel.step_{number}()\n" for number in range(14))
DECIDING = "    # Refused.\n    if parcel.weight > parcel.limit:\n        raise Overweight(parcel)\n"
FILES = {"shipping.py": f"def ship(parcel):\n{STEPS}{DECIDING}{STEPS}"}
QUESTION = "What happens if a parcel that we ship is over the weight limit?"
ANSWER = "It raises `Overweight`."


def test_they_are_one_source_and_the_claim_points_at_it(start):
    turn = start({"draft": ANSWER}, files=FILES)[0].ask(QUESTION)
    first = turn["sources"][0]
    assert DECIDING.rstrip() in first["text"]
    assert first["text"] == "\n".join(
        FILES["shipping.py"].split("\n")[first["line"] - 1 :][: first["text"].count("\n") + 1]
    )
    assert "step_0" not in first["text"].partition("raise")[0]
    assert turn["claims"][0]["sources"] == [0]


def test_they_are_shown_where_no_draft_passes(start):
    turn = start({"draft": "It raises `Unheard`."}, files=FILES)[0].ask(QUESTION)
    assert (turn["status"], turn["claims"]) == ("unconfirmed", [])
    assert DECIDING.rstrip() in turn["sources"][0]["text"]


def test_a_look_up_has_single_lines(start):
    turn = start({"draft": "It is 7."})[0].ask("What is the default jitter of with_retries?")
    assert [source["text"].count("\n") for source in turn["sources"]] == [0]
