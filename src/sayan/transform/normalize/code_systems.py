"""Codes that name their own system, such as diagnoses and procedures, and their look-up."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sayan.sql.expressions import clean, union_all
from sayan.sql.model import Model, shared
from sayan.terminology.states import is_kept, state_columns
from sayan.transform.context import Context


@dataclass(frozen=True)
class CodeSystem:
    name: str
    code_set: str
    description: str
    """The set's column that gives the normalized description."""
    cleaned: bool = True
    """Whether dots, outer spaces and case are ignored."""


ICD_10_CM = CodeSystem("icd-10-cm", "icd_10_cm", "long_description")
ICD_9_CM = CodeSystem("icd-9-cm", "icd_9_cm", "long_description")
SNOMED_CT = CodeSystem("snomed-ct", "snomed_ct", "description", cleaned=False)
LOINC = CodeSystem("loinc", "loinc", "long_common_name", cleaned=False)
CVX = CodeSystem("cvx", "cvx", "long_description", cleaned=False)
PROCEDURE_SYSTEMS = (
    CodeSystem("icd-10-pcs", "icd_10_pcs", "description"),
    CodeSystem("icd-9-pcs", "icd_9_pcs", "short_description"),
    CodeSystem("hcpcs", "hcpcs_level_2", "short_description"),
    SNOMED_CT,
)


def codes_in_use(look_up: str, columns: str, used: str) -> Model:
    """Kept by source, so that a look-up can be made anew without reading unchanged input."""
    return Model(
        f"sayan_store.used__{look_up.partition('.')[2]}",
        "a source and a code that it uses",
        f"select distinct data_source, {columns} from ({used}) as codes",
    )


def code_map(
    context: Context, name: str, systems: Iterable[CodeSystem], used: str
) -> Iterator[Model]:
    """Look up each code of the query `used`: `data_source`, `code_system` and `source_code`."""
    in_use = codes_in_use(name, "code_system, source_code", used)
    yield in_use
    selects = []
    for system in systems:
        found = context.terminology[system.code_set]
        listed_code = f"entry.{found.code_set.columns[0]}"
        key = clean("used.source_code") if system.cleaned else "used.source_code"
        selects.append(f"""
            select used.code_system, used.source_code, {key} as code,
                entry.{system.description} as description, {state_columns(found, listed_code, key)}
            from used
            left join code_sets.{system.code_set} as entry on {listed_code} = {key}
            where used.code_system = '{system.name}'""")
    yield shared(
        name,
        "a code in use, with its system",
        f"""
        with used as (select distinct code_system, source_code from {in_use.name})
        {union_all(selects)}""",
    )


def join_code(code_map_name: str, alias: str, system: str, source_code: str) -> str:
    return (
        f"left join {code_map_name} as {alias}"
        f" on {alias}.code_system = {system} and {alias}.source_code = {source_code}"
    )


def normalized_code(alias: str, day: str) -> str:
    return f"case when {is_kept(alias, day)} then {alias}.code end"
