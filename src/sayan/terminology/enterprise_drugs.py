"""With `use_coderx_enterprise`, the target's own `coderx` schema replaces the drug code sets."""

from dataclasses import replace

from sayan.engines import Engine
from sayan.errors import TerminologyError
from sayan.sql.expressions import as_text
from sayan.sql.quoting import identifier
from sayan.terminology import Origin, SetInForce, Terminology

_ADVICE = "Load CodeRx's tables there, or set use_coderx_enterprise to false."


def with_enterprise_drugs(engine: Engine, terminology: Terminology) -> Terminology:
    replaced = {
        f"coderx_{table}": _from_target(engine, table, terminology[f"coderx_{table}"])
        for table in ("packages", "drugs", "classes")
    }
    repeated = engine.scalar(
        f"select count(drug_id) - count(distinct drug_id)"
        f" from ({replaced['coderx_drugs'].query}) as drugs"
    )
    if repeated:
        raise TerminologyError(
            f"coderx.drugs gives more than one name for a drug_id, {repeated:,} times. Keep one"
            " row for each."
        )
    return {**terminology, **replaced}


def _from_target(engine: Engine, table: str, found: SetInForce) -> SetInForce:
    if ("coderx", table) not in engine.relations():
        raise TerminologyError(f"{engine.label} has no table coderx.{table}. {_ADVICE}")
    spelt = {name.lower(): name for name in engine.columns(f"select * from coderx.{table}")}
    if missing := [name for name in found.code_set.columns if name not in spelt]:
        raise TerminologyError(f"coderx.{table} lacks {', '.join(missing)}. {_ADVICE}")
    columns = ", ".join(
        f"nullif({as_text(identifier(spelt[name]))}, 'NULL') as {name}"
        for name in found.code_set.columns
    )
    query = f"select distinct {columns} from coderx.{table}"
    return replace(
        found, origin=Origin.TARGET, version="coderx", closed=True, horizon=None, query=query
    )
