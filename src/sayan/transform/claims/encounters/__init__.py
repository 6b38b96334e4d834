"""Encounters: every medical claim line in exactly one.

Anchor lines give possible encounters (`stays`, `candidates`), which compete for lines
(`offers`). Those that win any get their `fields`.
"""

from collections.abc import Iterator

from sayan.sql.model import Model, view
from sayan.transform.claims.encounters import candidates, fields, offers, stays
from sayan.transform.claims.encounters.types import type_rows
from sayan.transform.context import Context


def known_types(context: Context) -> Model:
    supplied = context.terminology["encounter_type"].present
    source = "code_sets.encounter_type" if supplied else f"({type_rows()}) as kinds"
    query = f"select encounter_type, encounter_group from {source}"
    return view("work.encounter_type", "an encounter type", query)


def models() -> Iterator[Model]:
    for step in (stays, candidates, offers, fields):
        yield from step.models()
