"""The everyday questions, and their command from a run to its report."""

import json
import re
from collections import Counter

import pytest
from click.testing import CliRunner

from evals.answers.asked import HALVES, Lines
from evals.answers.corpus import project_texts
from evals.answers.report import Judged, markdown
from evals.answers.results import Row, answer_journal
from evals.downloads import DownloadError
from evals.everyday import __main__ as command
from evals.everyday import dataset
from evals.everyday.dataset import KINDS, Edit, Everyday, load_questions
from evals.everyday.labels import label_problems
from evals.everyday.swe_qa import PROJECTS, load_swe_qa
from support.mock_ollama import MockOpenAI
from support.repositories import commit
from support.scripted import ScriptedModel

PRICE = "def price(total):\n    # Members pay less.\n    return total * 0.9\n"


def question(name, kind, text, **labels):
    needed = [Lines(path="shop.py", first=3, last=3, text="return total")]
    common = {
        "suite": "Everyday",
        "package": "",
        "answer": "A tenth.",
        "facts": ["A tenth."],
        "needed": needed,
    }
    return Everyday(id=name, kind=kind, question=text, **common | labels)


HOW = question("shop-1", "how", "how much less do members pay?")
FOLLOW_UP = question("shop-2", "follow_up", "since when?", earlier=[HOW.question], commit="HEAD")
REVIEW = question("shop-3", "review", "review my diff", edit=Edit(path="shop.py", old="0.9", new="9.0"))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = tmp_path / "shop"
    commit(root, {"shop.py": PRICE}, "Reward the members")
    monkeypatch.setattr(dataset, "fetch", lambda _package: root)
    halves = {"tuning": [HOW, FOLLOW_UP], "test": [REVIEW]}
    monkeypatch.setattr(command, "load_questions", halves.get)
    return root


@pytest.fixture
def invoke(shop, tmp_path):
    def invoke(*arguments, exit_code=0):
        given = [*map(str, [*arguments, "--results", tmp_path / "results"])]
        result = CliRunner().invoke(command.main, given, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return invoke


@pytest.fixture
def run(invoke, tmp_path):
    def run(model, *arguments):
        with MockOpenAI(model) as server:
            invoke("--model", "scripted", "--base-url", server.url, "--run", "one", *arguments)
        return answer_journal(tmp_path / "results" / "one").read()

    return run


@pytest.fixture
def swe_qa(tmp_path):
    (tmp_path / "swe-qa" / "Benchmark").mkdir(parents=True)
    for name in PROJECTS:
        entries = (json.dumps({"question": f"Why {number}?", "answer": "So."}) for number in range(48))
        (tmp_path / "swe-qa" / "Benchmark" / f"{name}.jsonl").write_text("\n".join(entries))
    return tmp_path / "swe-qa"


def test_the_halves_have_the_same_mix_and_share_no_project():
    tuning, test = map(load_questions, HALVES)
    assert len({one.id for one in tuning + test}) == 2 * len(test) == 120
    assert Counter(one.kind for one in tuning) == Counter(one.kind for one in test)
    assert {one.kind for one in test} == set(KINDS)
    assert len({one.package for one in tuning} ^ {one.package for one in test}) == 8
    for one in tuning + test:
        assert bool(one.earlier) == (one.kind in ("follow_up", "correction", "new_subject")), one.id
        assert (bool(one.commit), bool(one.edit)) == (one.kind == "history", one.kind == "review"), one.id


@pytest.mark.integration
@pytest.mark.parametrize("half", HALVES)
def test_the_labels_agree_with_the_published_projects(half):
    for one in load_questions(half):
        try:
            root = one.root
        except DownloadError as error:
            pytest.skip(f"The project cannot be had from here: {error}")
        assert list(label_problems(one, project_texts(root))) == [], one.id


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({}, None),
        ({"needed": [Lines(path="shop.py", first=1, last=2, text="0.9")]}, "shop.py:1-2 does not hold '0.9'"),
        ({"needed": [Lines(path="shop.py", first=1, last=9, text="0.9")]}, "shop.py:1-9 does not hold '0.9'"),
        ({"facts": []}, "no fact is given"),
        ({"commit": "1234567"}, "the project has no commit 1234567"),
        ({"absent": "member"}, "shop.py holds what should be absent"),
    ],
)
def test_a_wrong_label_is_reported(shop, change, problem):
    found = label_problems(HOW.model_copy(update=change), project_texts(shop))
    assert list(found) == ([problem] if problem else [])


def test_an_edit_is_made_in_a_copy(shop):
    assert "+    return total * 9.0" in REVIEW.deciding_excerpts()[-1]
    assert (shop / "shop.py").read_text() == PRICE


def test_systems_take_turns_and_one_may_have_a_sample(run):
    model = ScriptedModel(draft="A tenth.")
    rows = run(model, "--half", "tuning", "--systems", "needed-lines,bm25:1")
    first, second = dict.fromkeys(row.question for row in rows)
    assert [(row.question, row.system) for row in rows] == [
        (first, "needed-lines"),
        (first, "bm25"),
        (second, "needed-lines"),
    ]
    follow_up = next(row for row in rows if row.question == FOLLOW_UP.id)
    assert (follow_up.earlier_answers, len(follow_up.calls)) == (["A tenth."], 1)
    given = next(prompt for prompt in model.prompts("draft") if "The commit that" in prompt)
    assert "File shop.py:3-3, in price:\n    return total * 0.9" in given
    assert "Reward the members" in given
    assert "Members pay less" not in given


def test_only_takes_ids_and_kinds(run, invoke):
    rows = run(ScriptedModel(draft="Hi"), "--half", "tuning", "--systems", "bm25", "--only", "how")
    assert [row.question for row in rows] == [HOW.id]
    assert "shop-9" in invoke("--half", "tuning", "--only", "shop-1,shop-9", exit_code=2)


def test_show_leaves_out_the_test_half(run, invoke):
    for half in HALVES:
        run(ScriptedModel(draft=f"Said in {half}."), "--half", half, "--systems", "bm25")
    shown = invoke("show", "one")
    assert f"Asked: {HOW.question}\nWanted: A tenth.\nFact: A tenth.\nNeeded: shop.py:3-3" in shown
    assert "Answer: Said in tuning." in shown
    assert REVIEW.question not in shown
    assert "Said in test." not in shown


def test_answers_are_graded_blind_and_reported(run, invoke, shop, tmp_path):
    chosen, folder = ["--half", "tuning", "--only", HOW.id], tmp_path / "grading"
    run(ScriptedModel(draft="Members pay 0.9 of the total."), *chosen, "--systems", "create-agent")
    run(ScriptedModel(draft="Half."), *chosen, "--systems", "bm25,needed-lines")
    assert "3 of 3 answers have no grade" in invoke("report", "one")

    assert "Answers to grade: 2." in invoke("pack", "one", folder)
    [sheet] = (path.read_text() for path in folder.glob("sheet-*.md"))
    assert all(part in sheet for part in (str(shop), HOW.question, "- A tenth.", "return total * 0.9"))
    assert not re.search("create-agent|bm25|needed-lines", sheet.replace(str(shop), ""), re.I)
    assert "false_statement" in (folder / "rubric.md").read_text()
    grades = [
        {"id": name, "verdict": "false_statement" if text == "Half." else "right", "reason": "It is 0.9."}
        for name, text in re.findall(r"## Answer (\w+)\n\nTo be graded:\n```\n(.*)", sheet)
    ]
    (folder / "grades.jsonl").write_text("\n".join(map(json.dumps, grades)))

    figures = invoke("report", "one", "--grades", folder)
    assert "no grade" not in figures
    assert "| how | 0/1 | 1/1 | 0/1 |" in figures
    assert "| false_statement | 1 | 0 | 1 |" in figures
    wrong = invoke("show", "one", "--grades", folder, "--wrong")
    assert (wrong.count("Grader: It is 0.9."), "### create-agent" in wrong) == (2, False)

    run(ScriptedModel(draft="A third."), *chosen, "--systems", "bm25", "--again")
    assert "1 of 3 answers have no grade" in invoke("report", "one", "--grades", folder)
    assert "Answers to grade: 1." in invoke("pack", "one", folder)
    for line, problem in [
        ("right", "is not a grade"),
        (json.dumps(grades[0] | {"verdict": "quotation"}), "contra"),
    ]:
        (folder / "more.jsonl").write_text(line)
        assert f"more.jsonl:1 {problem}" in invoke("report", "one", "--grades", folder, exit_code=1)


def test_swe_qa_is_sampled_with_a_seed_and_has_no_needed_lines(swe_qa, run, invoke, tmp_path):
    questions = load_swe_qa(swe_qa)
    assert questions == load_swe_qa(swe_qa)
    assert Counter(one.kind for one in questions) == {"flask": 12, "sqlfluff": 12}
    rows = run(ScriptedModel(draft="Hi"), "--swe-qa", swe_qa, "--sample", 2, "--systems", "bm25,needed-lines")
    assert sorted((row.kind, row.system) for row in rows) == [("flask", "bm25"), ("sqlfluff", "bm25")]
    assert "Add --swe-qa" in invoke("pack", "one", tmp_path / "grading", exit_code=2)
    assert "Answers to grade: 2." in invoke("pack", "one", tmp_path / "grading", "--swe-qa", swe_qa)
    assert "flask.jsonl is missing" in invoke("--swe-qa", tmp_path, exit_code=1)


def test_the_report_works_out_each_target():
    def answer(system, number, verdict, seconds, status=None, kind="how"):
        row = Row(
            **{
                "model": "m",
                "suite": "s",
                "answer": "",
                "calls": [],
                "earlier_answers": [],
                "needed_shown": 1,
            },
            **{"prompt_tokens": 300, "cached_tokens": 100, "reread_tokens": 20, "output_tokens": 9},
            system=system,
            question=str(number),
            kind=kind,
            status=status,
            seconds=seconds,
        )
        return Judged(row, verdict)

    figures = markdown(
        [
            answer("handrail", 1, "right", 10, "grounded"),
            answer("handrail", 2, "right", 10, "unconfirmed"),
            answer("handrail", 3, "right", 10, "general", "general"),
            answer("handrail", 4, "false_statement", 30, "grounded"),
            answer("bm25", 1, "right", 20),
            answer("bm25", 2, "missing_fact", 20),
        ]
    )
    for row in [
        "| Right | 75% (3/4), 30% to 95% | 50% (1/2), 9% to 91% |",
        "| Wrong, yet `grounded` | 25% (1/4), 5% to 70% | - |",
        "| Right answers that are `grounded` | 33% (1/3),",
        "| The same, without absent and general | 50% (1/2),",
        "| Seconds per right answer | 20.0, 10.0 to ",
        "against `bm25` on the same questions | 0.25, ",
        "of those read | 10%, 10% to 10% |",
    ]:
        assert row in figures
