"""Works out, from the queries of a build, which input columns each relation reads.

That takes seconds, so no run does it: `make reference` writes the result for `outputs` to read.
"""

import json
from collections.abc import Iterable
from functools import cache

from sayan.contract import INPUT_TABLES, Domain
from sayan.sql.lineage import NO_ORIGINS, ROWS, Lineage, Origins, trace
from sayan.sql.model import ROW, Model, Scope, is_temporary
from sayan.terminology import CODE_SETS, Origin, SetInForce
from sayan.transform import marts, tables
from sayan.transform.claims import attribution
from sayan.transform.claims.categories import LEVELS
from sayan.transform.context import Context
from sayan.transform.normalize.rows import promoted
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS

# Outputs that are a part of a relation.
_PARTS = {
    "member_months": ("claims_preprocessing.member_month", (ROWS,)),
    "service_categories": ("core.medical_claim", LEVELS),
    "encounters": ("core.medical_claim", ("encounter_id", "encounter_type")),
}

# Two facts that the queries' text does not show.
# Every line has a category and an encounter, so the filter on them drops none.
_SAME_ROWS = {"core.medical_claim": "work.line_category"}
# These codes are tallied together and stacked in one column, but each vote stands alone.
_BALLOTS, _STACKED = "work.header_ballot", "work.header_code"
_VOTES = {
    "admit_source_code": "source",
    "admit_type_code": "type",
    "discharge_disposition_code": "disposition",
    "bill_type_code": "bill",
    "drg_code": "drg",
    "drg_code_type": "drg",
    "drg_code_set": "drg",
}


class Tracer:
    """The lineage of any relation that these models make or read."""

    def __init__(self, models: Iterable[Model]) -> None:
        self._models = {model.name: model for model in models}
        self._given = _inputs() | _code_sets()
        self.of = cache(self._trace)

    def _trace(self, name: str) -> Lineage:
        if name in self._given:
            return self._given[name]
        model = self._models[name]
        found = trace(model.query, self.of)
        if model.scope is Scope.SHARED:
            # What a look-up gives depends only on the value that is sought.
            return dict.fromkeys(found, NO_ORIGINS)
        if name == _BALLOTS:
            return found | {ROWS: found[ROWS] - _other_votes(ROWS)}
        if name == _STACKED:
            return {column: origins - _other_votes(column) for column, origins in found.items()}
        if name in _SAME_ROWS:
            return found | {ROWS: self.of(_SAME_ROWS[name])[ROWS]}
        return found

    def origins(self, name: str, columns: Iterable[str] = ()) -> Origins:
        """The input columns behind some of a relation's columns, or else behind all of it."""
        found = self.of(name)
        return NO_ORIGINS.union(*(found[column] for column in columns or found))


def lineage_file() -> str:
    """The text of `outputs.json`."""
    without_attribution = frozenset(CODE_SETS.keys() - attribution.NEEDED_SETS)
    # Some queries read other columns when a code set is absent, so both ways count.
    usual = _united(_relations(frozenset()), _relations(without_attribution))
    attributed = _united(usual, _relations(frozenset(CODE_SETS)))
    content = {
        "note": "Written by scripts/write_reference.py. Change the queries, then run it.",
        "usual": {name: _by_table(origins) for name, origins in usual.items()},
        "with_attribution": {
            name: _by_table(origins)
            for name, origins in attributed.items()
            if origins != usual.get(name)
        },
    }
    return json.dumps(content, indent=1) + "\n"


def _relations(code_sets: frozenset[str]) -> dict[str, Origins]:
    """What is behind each part and published relation, in a build with these code sets."""
    models = list(tables.models(_context(code_sets)))
    tracer = Tracer(models)
    parts = {name: tracer.origins(*part) for name, part in _PARTS.items()}
    published = sorted(model.name for model in models if not is_temporary(model.name))
    return parts | {name: tracer.origins(name) for name in published}


def _united(first: dict[str, Origins], second: dict[str, Origins]) -> dict[str, Origins]:
    return first | {name: found | first.get(name, NO_ORIGINS) for name, found in second.items()}


def _context(code_sets: frozenset[str]) -> Context:
    terminology = {
        name: SetInForce(
            code_set=code_set,
            origin=Origin.FOLDER if name in code_sets else Origin.ABSENT,
            version="",
            closed=name in code_sets,
            horizon=None,
            query="",
        )
        for name, code_set in CODE_SETS.items()
    }
    return Context(
        domains=frozenset(Domain),
        terminology=terminology,
        extensions={},
        thresholds=DEFAULT_THRESHOLDS,
        marts=frozenset(marts.BUILT_IN),
    )


def _inputs() -> dict[str, Lineage]:
    return {
        promoted(name): {column: frozenset([(name, column)]) for column in table.types}
        | {ROW: NO_ORIGINS, ROWS: NO_ORIGINS}
        for name, table in INPUT_TABLES.items()
    }


def _code_sets() -> dict[str, Lineage]:
    return {
        f"code_sets.{name}": dict.fromkeys((*code_set.columns, ROWS), NO_ORIGINS)
        for name, code_set in CODE_SETS.items()
    }


def _other_votes(column: str) -> Origins:
    own = _VOTES.get(column)
    return frozenset(("medical_claim", name) for name, vote in _VOTES.items() if vote != own)


def _by_table(origins: Origins) -> dict[str, str]:
    """Each table's columns in one line of text, in the contract's order."""
    columns = {
        name: " ".join(column for column in table.types if (name, column) in origins)
        for name, table in INPUT_TABLES.items()
    }
    return {name: text for name, text in columns.items() if text}
