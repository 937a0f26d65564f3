from hypothesis import given
from hypothesis import strategies as st

from handrail.core.evidence import file_evidence
from handrail.evidence.ledger import extended, new_ledger
from handrail.evidence.pieces import numbered_lines, render, tokens, united

LINES = [f"    value_{number} = compute({number})" for number in range(1, 301)]


def piece(first, last, **more):
    return {**file_evidence("a.py", first, "\n".join(LINES[first - 1 : last]), f"f{first}"), **more}


def test_a_long_definition_is_cut_around_its_hits_with_the_gaps_marked():
    ledger = extended(new_ledger([]), [[piece(1, 300, hits=[200])]], "why?", enough=200, most=200)
    text = render(ledger["pieces"])
    assert text.startswith(f"a.py:1 (f1)\n```\n{LINES[0]}\n...\n")
    assert "\n".join(LINES[197:202]) in text
    assert tokens(ledger["pieces"]) <= 210


def test_the_later_parts_of_a_definition_join_the_first_in_the_files_order():
    head, tail, other = piece(1, 5), {**piece(20, 25), "label": "f1"}, piece(50, 60)
    assert united([tail, other, head]) == [head, tail, other]


def test_a_definition_that_fits_is_whole_and_the_next_waits():
    offered = [[piece(1, 20)], [piece(50, 60)]]
    assert extended(new_ledger([]), offered, "", enough=50, most=1000)["pieces"] == [piece(1, 20)]


def test_what_a_definition_leans_on_comes_with_it_or_not_at_all():
    constant, other = piece(100, 100, leaned_on=True), piece(200, 200, leaned_on=True)
    offered = [[piece(1, 20)], [constant], [piece(50, 70)], [other]]
    for enough, most in ((50, 1000), (300, 300)):
        assert extended(new_ledger([]), offered, "", enough=enough, most=most)["pieces"] == [
            piece(1, 20),
            constant,
        ]


@given(
    st.lists(st.tuples(st.integers(1, 250), st.integers(0, 50)), min_size=1, max_size=6),
    st.integers(130, 900),
)
def test_the_ledger_only_grows_and_holds_each_line_once_and_verbatim(spans, budget):
    offered = [[piece(first, first + length)] for first, length in spans]
    first = extended(new_ledger([]), offered, "value 7", enough=budget // 2, most=budget)
    second = extended(first, offered, "value 7", enough=budget * 2, most=budget * 2)
    assert render(second["pieces"]).startswith(render(first["pieces"]).removesuffix("\n```"))
    lines = [line for one in second["pieces"] for line in numbered_lines(one).items()]
    assert len(lines) == len(dict(lines))
    assert all(text == LINES[number - 1] for number, text in lines)


def test_a_part_that_lies_further_up_gets_a_heading_of_its_own():
    head, tail = piece(1, 5), {**piece(20, 25), "label": "f1"}
    assert render([head, tail]).count("(f1)") == 1
    assert "a.py:1 (f1)" in render([tail, head])
