from itertools import permutations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sayan.tools.report.population.scope import Scope
from sayan.tools.report.population.suppression import suppressed

PARTS = st.lists(st.integers(0, 13) | st.integers(0, 60), min_size=1, max_size=12)
SEEDED = settings(derandomize=True, max_examples=300, deadline=None)


@pytest.mark.parametrize(
    ("people", "places"),
    [
        ([40, 11, 0], set()),
        ([3], {0}),
        ([40, 10], {0, 1}),
        ([3, 90, 40], {0, 2}),
        ([3, 0, 90, 40], {0, 1, 3}),
        ([9, 9, 9, 90, 40], {0, 1, 2, 4}),
        ([1, 90, 40, 11], {0, 2, 3}),
    ],
)
def test_a_small_part_takes_others_with_it(people, places):
    assert suppressed(people) == places


def test_a_month_of_few_members_takes_the_oldest_other_month_of_its_year():
    members = dict.fromkeys(range(24), 500) | {17: 4}
    scope = Scope(
        engine=None,
        own="true",
        members=members,
        member_months=members,
        complete=range(24),
        last_month=23,
        has_medical_claims=True,
    )
    assert scope.hidden_months == {12, 17}


def published(people):
    hidden = suppressed(people)
    return sum(people), [None if n in hidden else count for n, count in enumerate(people)]


def with_one_person_moved(people):
    for giver, taker in permutations(range(len(people)), 2):
        if people[giver]:
            yield [count - (n == giver) + (n == taker) for n, count in enumerate(people)]


@SEEDED
@given(PARTS)
@example([1, 50, 11])
@example([1] * 11 + [50, 11])
@example([10, 10, 10, 11])
def test_a_reader_with_the_total_and_the_rule_cannot_work_out_a_small_count(people):
    total, shown = published(people)
    assert not [count for count in shown if count and count <= 10]
    if total <= 10:
        return  # Such a total is itself suppressed.
    alike = [other for other in with_one_person_moved(people) if published(other) == (total, shown)]
    for place, count in enumerate(people):
        if 1 <= count <= 10:
            assert any(other[place] != count for other in alike)


@SEEDED
@given(PARTS)
def test_what_is_left_of_the_total_rests_on_more_than_ten_people_even_if_parts_overlap(people):
    hidden = suppressed(people)
    if 0 < len(hidden) < len(people):
        assert max(people[place] for place in hidden) > 10
