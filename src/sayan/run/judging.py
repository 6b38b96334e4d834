"""Puts on record what a load concluded: each source's verdict, and its failures' impact."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sayan.contract import INPUT_TABLES
from sayan.inputs.store import InputTable
from sayan.project.graph import ModelGraph
from sayan.sql.model import MARTS, PUBLISHED_SCHEMAS
from sayan.store import history
from sayan.trust import impact, outputs

if TYPE_CHECKING:
    from sayan.run.intake import Intake


def record(intake: "Intake") -> None:
    session = intake.session
    session.engine.append(history.VERDICTS.model(_verdicts(intake)))
    if flag_tables := intake.findings.flag_tables:
        graph = session.models.graph
        marts = {f"{MARTS}.{m}": outputs.behind(_relations(graph, m)) for m in graph.downstream}
        impact.record(
            session.engine, session.run_id, intake.evidence, flag_tables, outputs.built_in() | marts
        )


def for_history(reasons: Iterable[str], inputs: Iterable[InputTable]) -> str | None:
    """One to a line, without the input's own words, since any of them may name a patient.

    Those are the names of its files and columns, and the fields or values that a type lists.
    """
    text = "\n".join(reasons)
    for table in inputs:
        for kind in table.columns.values():
            if listing := re.match(r"ENUM|STRUCT|UNION|MAP", kind):
                text = text.replace(kind, listing[0])
        text = text.replace(table.label, table.name)
        for column in table.columns:
            text = re.sub(rf" For \w+, did you mean {re.escape(column)}\?", "", text)
    return text or None


def _verdicts(intake: "Intake") -> Iterator[history.RunVerdict]:
    holds = {each.source: intake.held_because(each) for each in intake.evidence}
    for verdict in intake.quality().verdicts:
        yield history.RunVerdict(
            run_id=intake.session.run_id,
            data_source=verdict.data_source,
            ready=verdict.ready,
            reasons=for_history(verdict.reasons, intake.inputs),
            gate_reasons=for_history(holds[verdict.data_source], intake.inputs),
        )


def _relations(graph: ModelGraph, mart: str) -> Iterator[str]:
    """Sayan's relations that a mart reads, itself or through other models."""
    schemas = {spelt: s for s in PUBLISHED_SCHEMAS for spelt in (s, graph.engine.schema(s).lower())}
    for name in graph.needed_for([mart]):
        if name in INPUT_TABLES:
            yield f"input_layer.{name}"
        for reference in graph.models[name].references:
            if (schema := schemas.get(reference.schema)) and schema != MARTS:
                yield f"{schema}.{reference.name}"
