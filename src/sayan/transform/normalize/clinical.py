"""The 11 clinical tables, normalized: each input row with its codes looked up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.sql.expressions import hashed, length_of_stay, text_part, union_all
from sayan.sql.model import Model, shared, view
from sayan.sql.run_date import LAST_RUN, UNDATED
from sayan.transform.context import Context
from sayan.transform.normalize import code_systems as systems
from sayan.transform.normalize.claim_codes import DISCHARGE_DISPOSITION, DRG, join_label
from sayan.transform.normalize.code_systems import CodeSystem, code_map, join_code, normalized_code
from sayan.transform.normalize.rows import copied, promoted, select_list

_ADDED_IN_CORE = {
    "condition_family",
    "condition_name",
    "procedure_family",
    "procedure_name",
    "age",
    "age_group",
    "rxnorm_description",
    "atc_description",
}
_LABELS = {
    "status": "select status_code, status from code_sets.immunization_status",
    "status_reason": """select reason_code, description from code_sets.immunization_status_reason
        where lower(code_type) in ('actreason', 'snomed-ct')""",
    "body_site": "select body_code, description from code_sets.act_site",
    "route": "select route_code, description from code_sets.immunization_route_code",
    "observation_type": """select distinct lower(observation_type), lower(observation_type)
        from code_sets.observation_type""",
    "encounter_type": "select encounter_type, encounter_group from work.encounter_type",
}


@dataclass(frozen=True)
class _Coded:
    """A code column, looked up in the system that another column declares."""

    system_column: str
    code_column: str
    accepted: Sequence[CodeSystem]
    gives: Mapping[str, str]
    """Output columns, by which of `type`, `code` and `description` they hold."""
    date: str


@dataclass(frozen=True)
class _Rules:
    values: Mapping[str, str] = field(default_factory=dict)
    joins: Sequence[str] = ()
    coded: Sequence[_Coded] = ()


def models(context: Context) -> Iterator[Model]:
    labels = union_all(
        f"select '{name}' as code_set, entry.* from ({query}) as entry(code, description)"
        for name, query in _LABELS.items()
    )
    yield shared("intermediate.clinical_label", "a code of a small clinical code set", labels)
    for table, rules in _rules(context).items():
        yield from _normalized(context, table, rules)


def _label(name: str, code: str) -> str:
    return (
        f"left join intermediate.clinical_label as {name}_label"
        f" on {name}_label.code_set = '{name}' and {name}_label.code = {code}"
    )


def _rules(context: Context) -> dict[str, _Rules]:
    normalized = {"code": "normalized_code", "description": "normalized_description"}
    typed = {"type": "normalized_code_type", **normalized}
    diagnoses = (systems.ICD_10_CM, systems.ICD_9_CM)
    observed = (
        *(replace(system, description="short_description") for system in diagnoses),
        *systems.PROCEDURE_SYSTEMS,
        systems.LOINC,
    )
    replaced = ("status", "status_reason", "body_site", "route")

    def source_code(accepted: Sequence[CodeSystem], date: str) -> list[_Coded]:
        return [_Coded("source_code_type", "source_code", accepted, typed, date)]

    def identified(table: str, accepted: Sequence[CodeSystem], date: str) -> _Rules:
        parts = (text_part("main.data_source"), text_part(f"main.source_{table}_id"))
        return _Rules(
            {
                f"{table}_id": hashed(f"clinical {table}", *parts),
                "code_system": "lower(main.code_system)",
            },
            coded=[_Coded("code_system", "source_code", accepted, normalized, date)],
        )

    condition = identified("condition", (*diagnoses, systems.SNOMED_CT), "recorded_date")
    return {
        **dict.fromkeys(("appointment", "location", "patient", "practitioner"), _Rules()),
        "condition": _Rules(
            {**condition.values, "present_on_admit_description": "poa.description"},
            [join_label("poa", "'present_on_admission'", "main.present_on_admit_code")],
            condition.coded,
        ),
        "procedure": identified("procedure", systems.PROCEDURE_SYSTEMS, "procedure_date"),
        "observation": _Rules(
            {"observation_type": "coalesce(observation_type_label.code, main.observation_type)"},
            [_label("observation_type", "lower(main.observation_type)")],
            source_code(observed, "observation_date"),
        ),
        "lab_result": _Rules(
            coded=[
                _Coded(
                    f"source_{part}_type",
                    f"source_{part}_code",
                    (systems.LOINC, systems.SNOMED_CT),
                    {what: f"normalized_{part}_{what}" for what in typed},
                    "result_datetime",
                )
                for part in ("order", "component")
            ]
        ),
        "immunization": _Rules(
            {name: f"coalesce({name}_label.description, main.{name})" for name in replaced},
            [_label(name, f"main.{name}") for name in replaced],
            source_code([systems.CVX], "occurrence_date"),
        ),
        "medication": _Rules(
            {
                "source_type": "'clinical'",
                "quantity": "cast(round(main.quantity) as integer)",
                "days_supply": "cast(round(main.days_supply) as integer)",
            }
        ),
        "encounter": _encounter(context, diagnoses),
    }


def _encounter(context: Context, diagnoses: Sequence[CodeSystem]) -> _Rules:
    """Unlike on claims, a code that its set lacks is kept."""
    day = f"coalesce(main.encounter_end_date, main.encounter_start_date, {UNDATED})"
    values = {
        "encounter_group": "encounter_type_label.description",
        "length_of_stay": length_of_stay("main.encounter_start_date", "main.encounter_end_date"),
        "encounter_source_type": "'clinical'",
    }
    joins = [_label("encounter_type", "main.encounter_type")]
    for name in ("admit_source", "admit_type"):
        values[f"{name}_description"] = f"{name}.description"
        joins.append(join_label(name, f"'{name}'", f"main.{name}_code"))
    for code in (DISCHARGE_DISPOSITION, replace(DRG, type_in_any_case=True)):
        values[f"{code.name}_code"] = f"""case
            when {code.name}.code is not null or {code.unverified_on(context, "main", day)}
            then {code.key_on("main")} else main.{code.name}_code end"""
        values[f"{code.name}_description"] = f"{code.name}.description"
        joins.append(join_label(code.name, code.set_on("main"), code.key_on("main")))
    diagnosis = _Coded(
        "primary_diagnosis_code_type",
        "primary_diagnosis_code",
        diagnoses,
        {"description": "primary_diagnosis_description"},
        "encounter_end_date",
    )
    return _Rules(values, joins, [diagnosis])


def _normalized(context: Context, table: str, rules: _Rules) -> Iterator[Model]:
    values = {**copied(table, "main"), **rules.values, "tuva_last_run": LAST_RUN}
    joins = list(rules.joins)
    for coded in rules.coded:
        alias, name = f"{coded.code_column}s", f"intermediate.{table}_{coded.code_column}"
        system, source_code = f"lower(main.{coded.system_column})", f"main.{coded.code_column}"
        used = (
            f"select main.data_source, {system} as code_system, {source_code} as source_code"
            f" from {promoted(table)} as main"
        )
        yield from code_map(context, name, coded.accepted, used)
        joins.append(join_code(name, alias, system, source_code))
        code = normalized_code(alias, f"coalesce(cast(main.{coded.date} as date), {UNDATED})")
        parts = {
            "code": code,
            "type": f"case when {code} is not null then {alias}.code_system end",
            "description": f"{alias}.description",
        }
        values |= {column: parts[what] for what, column in coded.gives.items()}

    # Core's columns in Core's order. A patient's own id is kept for the crosswalk.
    types = CORE_TABLES[table].types
    names = [name for name in types if name not in _ADDED_IN_CORE]
    if table == "patient":
        names.insert(1, "patient_id")
    columns = {name: values.get(name) or f"cast(null as {types[name].sql})" for name in names}
    yield view(
        f"normalized_layer.normalized__{table}",
        INPUT_TABLES[table].grain,
        f"""
        select {select_list(columns | context.carried(table, "main"))}
        from {promoted(table)} as main
        {" ".join(joins)}""",
    )
