from itertools import combinations_with_replacement, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maclasa.rewriting import path
from maclasa.rewriting.candidates import Candidate
from maclasa.rewriting.splice import Spliced

ORIGINAL = Candidate(Spliced("original"), 10, 10, 0, "")
TARGETS = [12, 14, 16, 18]


def candidate(level, flaws=0.0):
    return Candidate(Spliced(f"{level} {flaws}"), level, level, flaws, "")


def total(steps):
    repeats = sum(a is b for a, b in pairwise([ORIGINAL, *steps]))
    return sum(map(path.cost, steps, TARGETS)) + path.REPEAT_COST * repeats


@given(st.dictionaries(st.integers(1, 20), st.floats(0, 5), max_size=6))
def test_the_path_is_the_cheapest_that_never_turns_back(drawn):
    candidates = [candidate(level, flaws) for level, flaws in sorted(drawn.items())]
    steps = path.walk_away(ORIGINAL, candidates[::-1], TARGETS, 1)
    stops = [ORIGINAL, *(c for c in candidates if c.level > 10)]
    assert [step.level for step in steps] == sorted(step.level for step in steps)
    assert total(steps) == pytest.approx(min(map(total, combinations_with_replacement(stops, 4))))


def test_walking_down_mirrors_walking_up():
    candidates = [candidate(level) for level in (2, 5, 8, 15)]
    assert [step.level for step in path.walk_away(ORIGINAL, candidates, [8, 5, 2], -1)] == [8, 5, 2]
