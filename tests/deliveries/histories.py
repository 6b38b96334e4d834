"""Random histories of claims, their final states, and ways of cutting them into deliveries."""

from itertools import pairwise

from tests.deliveries.projects import claim

VOID = "x_status = 'VOID'"


def _version(draw, claim_id, **columns):
    day = f"2024-0{1 + int(claim_id[1]) % 3}-10"
    dates = {"claim_start_date": day, "claim_end_date": day}
    lines = draw.sample([1, 2, 3], draw.randint(1, 3))
    return [claim(claim_id, draw.randint(1, 9) * 10, n, **dates, **columns) for n in lines]


def _interleaved(draw, by_claim):
    turns = [own for own in by_claim for _ in own]
    draw.shuffle(turns)
    return [own.pop(0) for own in turns]


def restated(draw):
    """Events, each the rows of one version under its claim's id, and the rows that end up true."""
    by_claim = [
        [_version(draw, f"C{c}", x_seq=8 + step) for step in range(draw.randint(1, 4))]
        for c in range(6)
    ]
    for own in by_claim[:2]:
        own.append(_version(draw, own[0][0]["claim_id"], x_seq=20, x_status="VOID"))
    final = [row for own in by_claim[2:] for row in own[-1]]
    return _interleaved(draw, by_claim), final


def chained(draw):
    """Each version has a new id, and names any earlier one."""
    by_claim = []
    for c in range(6):
        ids, own = [f"C{c}-{step}" for step in range(draw.randint(1, 7))], []
        for step, claim_id in enumerate(ids):
            earlier = draw.choice([ids[step - 1], ids[step - 1], ids[0]]) if step else None
            status = "VOID" if c < 2 and claim_id == ids[-1] else None
            own.append(_version(draw, claim_id, x_seq=step, x_original=earlier, x_status=status))
        by_claim.append(own)
    final = [row for own in by_claim[2:] for row in own[-1]]
    return _interleaved(draw, by_claim), final


def rebilled(draw):
    """Each change is a reversal and then a new bill, which may come in different deliveries."""
    by_claim, final = [], []
    for c in range(6):
        bills = [
            _version(draw, f"C{c}", paid_date=f"2024-0{4 + step}-01")
            for step in range(draw.randint(1, 3))
        ]
        reversals = [[{**row, "paid_amount": -row["paid_amount"]} for row in b] for b in bills]
        events = [event for pair in zip(bills, reversals, strict=True) for event in pair]
        by_claim.append(events if c < 2 else events[:-1])
        final += [] if c < 2 else bills[-1]
    return _interleaved(draw, by_claim), final


def _ends(draw, events):
    return [0, *sorted(draw.sample(range(1, len(events)), draw.randint(0, 4))), len(events)]


def _rows(events):
    return [row for event in events for row in event]


def _state(events):
    return _rows({event[0]["claim_id"]: event for event in events}.values())


def only_new(draw, events):
    return [_rows(events[start:end]) for start, end in pairwise(_ends(draw, events))]


def overlapping(draw, events):
    ends = _ends(draw, events)
    return [_rows(events[draw.randint(0, start) : end]) for start, end in pairwise(ends)]


def out_of_order(draw, events):
    return overlapping(draw, draw.sample(events, len(events)))


def changed_claims(draw, events):
    return [_state(events[start:end]) for start, end in pairwise(_ends(draw, events))]


def whole_states(draw, events):
    return [_state(events[:end]) for end in _ends(draw, events)[1:]]


def changed_months(draw, events):
    deliveries = []
    for start, end in pairwise(_ends(draw, events)):
        months = {row["claim_start_date"] for row in _rows(events[start:end])}
        deliveries.append([r for r in _state(events[:end]) if r["claim_start_date"] in months])
    return deliveries


BY_VERSION = {"combine": "by_key", "version": "x_seq", "void": VOID}
WAYS = {
    "versions": (restated, out_of_order, BY_VERSION),
    "chains": (chained, out_of_order, BY_VERSION | {"replaces": "x_original"}),
    "keys": (restated, changed_claims, {"combine": "by_key", "void": VOID}),
    "newest": (restated, whole_states, {"combine": "newest", "void": VOID}),
    "months": (
        restated,
        changed_months,
        {"combine": "by_month", "month_of": "claim_start_date", "void": VOID},
    ),
    "appended_net": (rebilled, only_new, {"net": True}),
    "overlapping_net": (rebilled, overlapping, {"combine": "by_key", "net": True}),
}
