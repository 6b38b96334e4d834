"""The rule that keeps small groups of people out of the report's figures on people.

It protects the parts of one whole. It knows nothing of other wholes, so figures that count the same
events must split one whole between them, as those in `use.py` do.
"""

from collections.abc import Sequence

FEWEST_SHOWN = 11
# A smaller remainder can give its parts away: 12 in a small part and a large one is 1 and 11.
_FEWEST_IN_REMAINDER = 2 * FEWEST_SHOWN


def is_small(people: int) -> bool:
    return 0 < people < FEWEST_SHOWN


def suppressed(people: Sequence[int]) -> set[int]:
    """The places of the parts to hide, given the people in each, when their total may be known.

    Large parts are given up from the end. Taking the smallest would tell a reader how large it is.
    """
    if not any(map(is_small, people)):
        return set()
    # Empty parts go too, or a reader would know that each hidden one has somebody.
    hidden = {place for place, count in enumerate(people) if count < FEWEST_SHOWN}
    # One large part always goes, since the small ones may all be the same few people.
    for place in sorted(set(range(len(people))) - hidden, reverse=True):
        hidden.add(place)
        if sum(people[each] for each in hidden) >= _FEWEST_IN_REMAINDER:
            break
    return hidden
