"""The family and name of a condition or a procedure, where the grouper maps agree on one."""

from dataclasses import replace

from sayan.sql.expressions import clean, strip
from sayan.sql.model import Model
from sayan.transform.core.assemble import Rows


def condition_groups() -> Model:
    system = f"lower({strip('code_system')})"
    return _groups(
        "condition",
        system,
        f"case when {system} = 'icd-10-cm' then {clean('code')} else {strip('code')} end",
        f"lower({strip('status')}) = 'active' and {system} in ('icd-10-cm', 'snomed-ct')",
    )


def procedure_groups() -> Model:
    return _groups("procedure", "code_system", "code", "true")


def _groups(subject: str, system: str, code: str, usable: str) -> Model:
    family, name = f"{subject}_family", f"{subject}_name"
    return Model(
        f"work.{subject}_group",
        "a code whose map rows all give one family and one name",
        f"""
        select code_system, code, min({family}) as {family}, min({name}) as {name}
        from (
            select {system} as code_system, {code} as code, {family}, {name}
            from code_sets.tuva_{subject}_grouper_code_map
            where {usable}
        ) as entries
        group by code_system, code
        having count({family}) = count(*) and min({family}) = max({family})
            and count({name}) = count(*) and min({name}) = max({name})""",
    )


def grouped(subject: str, rows: Rows) -> Rows:
    columns = (f"{subject}_family", f"{subject}_name")
    return replace(
        rows,
        source=f"""{rows.source}
        left join work.{subject}_group as grouper
            on grouper.code_system = main.code_system and grouper.code = main.normalized_code""",
        values={**rows.values, **{name: f"grouper.{name}" for name in columns}},
    )
