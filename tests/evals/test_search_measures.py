import math

import pytest

from evals.retrieval import reach
from evals.semble import Span, ndcg
from handrail.core.evidence import file_evidence


def test_ndcg_pays_each_target_once_at_its_first_rank():
    results = [Span("a", 1, 9), Span("a", 10, 19), Span("b", 1, 9)]
    assert ndcg(results, [Span("a", 0, math.inf)]) == 1
    assert ndcg(results, [Span("a", 15, 30)]) == pytest.approx(1 / math.log2(3))
    assert ndcg(results, [Span("b", 0, math.inf), Span("c", 0, math.inf)]) == pytest.approx(0.3066, abs=1e-4)


def test_reach_counts_until_the_last_needed_line():
    evidence = [file_evidence("a", 1, "one\ntwo"), file_evidence("b", 5, "five")]
    both = reach(evidence, {("a", 2), ("b", 5)})
    assert 0 < both.half < both.all < math.inf
    assert reach(evidence, {("a", 2), ("b", 6)}) == (math.inf, both.half)
