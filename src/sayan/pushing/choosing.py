"""Which of the target's tables a push copies, and which of the destination's it removes."""

from collections.abc import Collection
from dataclasses import dataclass

from sayan.engines import Engine
from sayan.engines.base import STORE, Relation
from sayan.errors import ConfigError, did_you_mean
from sayan.pushing.ledger import Name
from sayan.sql.model import RESULT_SCHEMAS
from sayan.store.format import require_build


@dataclass(frozen=True)
class Choice:
    wanted: dict[Name, Relation]
    obsolete: list[Name]
    """Pushed earlier, and no longer built."""


def choose(engine: Engine, only: Collection[str], pushed: Collection[Name]) -> Choice:
    """With no `only`, whatever was pushed earlier is brought up to date as well."""
    built = {
        Name(*folded): relation
        for folded, relation in sorted(engine.relations().items())
        if relation.ours and relation.schema != engine.schema(STORE)
    }
    if only:
        chosen = {name for given in only for name in _named(engine, given, {*built, *pushed})}
    else:
        # A target that has only been checked would otherwise empty the destination of Core.
        if not engine.own(["core"]):
            require_build(engine, "core.patient")
        schemas = {engine.schema(schema) for schema in RESULT_SCHEMAS}
        chosen = {name for name in built if name.schema in schemas} | {*pushed}
    return Choice(
        wanted={name: relation for name, relation in built.items() if name in chosen},
        obsolete=sorted(chosen - built.keys()),
    )


def _named(engine: Engine, given: str, known: Collection[Name]) -> list[Name]:
    """By a schema's or a table's name, with or without the schema prefix."""
    for spelling in (engine.schema(given).lower(), given.lower()):
        if found := [name for name in known if spelling in (name.schema, str(name))]:
            return found
    choices = {text for name in known for text in (name.schema, str(name))}
    raise ConfigError(
        f"{engine.label} has no schema or table {given} made by Sayan."
        + (did_you_mean(given, choices) or " Name one such as core, or core.patient.")
    )
