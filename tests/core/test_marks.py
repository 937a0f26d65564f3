import pytest

from handrail.cli.answer import with_markers
from handrail.core.evidence import finding
from handrail.core.findings import describe_findings
from handrail.core.marks import marked_prose, sources_to_list


def shown(answer, *claims, findings=()):
    outcome = {
        "answer": answer,
        "findings": findings,
        "sources": [{"path": "a.py", "line": line, "text": "x"} for line in (1, 2)],
        "claims": [
            {"text": text, "sources": sources, "doubted": doubted} for text, sources, doubted in claims
        ],
    }
    return with_markers(marked_prose(outcome), styled=True).replace("\ue000", "<").replace("\ue001", ">")


@pytest.mark.parametrize(
    ("answer", "claims", "expected"),
    [
        ("A. B.", [("A.", [0, 1, 0], False), ("B.", [], True)], "A. [1][2] <B. (doubted)>"),
        ("A. A.", [("A.", [0], False), ("A.", [1], False)], "A. [1] A. [2]"),
        ("A.", [("Gone.", [0], True), ("", [0], True), ("A.", [7, -1], False)], "A."),
        (
            "1. A.\n- B.",
            [("1. A.", [0], True), ("- B.", [], True)],
            "1. <A. (doubted)> [1]\n- <B. (doubted)>",
        ),
        ("```\nx = 1\n```\nx = 1", [("x = 1", [0], False)], "```\nx = 1\n```\nx = 1 [1]"),
        ("So:\n```\nx\n```", [("So:\n```\nx\n```", [0], False)], "So:\n```\nx\n```\n [1]"),
        ("| a | b |", [("| a | b |", [0], False)], "| a | b [1] |"),
        ("A \ue0029\ue003.", [], "A 9."),
    ],
)
def test_markers_follow_their_claims_and_leave_markup_whole(answer, claims, expected):
    assert shown(answer, *claims) == expected


def test_a_claim_is_not_marked_in_the_findings():
    found = [finding("error", "KeyError", "It fails.")]
    answer = f"{describe_findings(found)}\n\nIt fails."
    assert shown(answer, ("It fails.", [0], False), findings=found) == "It fails. [1]"


def test_a_line_that_a_list_of_uses_quotes_is_a_listed_source_only_when_cited():
    outcome = {
        "findings": [finding("reference", "f", "f()", "a.py", line) for line in (1, 2)],
        "sources": [{"path": "a.py", "line": line, "text": "f()"} for line in (1, 2, 3)],
        "claims": [{"text": "A.", "sources": [1], "doubted": False}],
    }
    assert sources_to_list(outcome) == [1, 2]
