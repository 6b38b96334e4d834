"""Reads a table that was written for the Input Layer of Tuva 0.18 or earlier as one of 1.0."""

from dataclasses import dataclass

from sayan.contract import Table, Type
from sayan.contract.families import Family, family_of, satisfies
from sayan.engines import Engine
from sayan.sql.model import UserQuery
from sayan.sql.quoting import identifier

# Each 1.0 name with its older ones. Where a table has several, the first with a value counts.
_RENAMED: dict[str, dict[str, str]] = {
    "eligibility": {"sex": "gender"},
    "condition": {"source_condition_id": "condition_id", "code_system": "source_code_type"},
    "procedure": {"source_procedure_id": "procedure_id", "code_system": "source_code_type"},
    "encounter": {"facility_npi": "facility_id"},
    "lab_result": {
        "source_abnormal_code": "source_abnormal_flag",
        "normalized_abnormal_code": "normalized_abnormal_flag",
    },
    "appointment": {
        "type": """type_description source_appointment_type_description
            type_code source_appointment_type_code""",
        "status": "status_description source_status status_code",
    },
}
_RENAMED_EVERYWHERE = {"person_id": "patient_id"}

# Only what older versions lacked is filled: any other absent column is a fault in the connector.
_ADDED = {
    "eligibility": """name_suffix middle_name email ethnicity group_id group_name enrollment_status
        hospice_flag institutional_snp_flag medicaid_indicator long_term_institutional_flag
        part_d_raf_type low_income_subsidy_indicator metal_level csr_indicator
        enrollment_duration_months esrd_status transplant_duration_months""",
    "patient": "name_suffix middle_name email ethnicity",
}
_ADDED_EVERYWHERE = ("file_name", "file_date", "ingest_datetime")


@dataclass(frozen=True)
class Upgraded:
    query: str
    filled: tuple[str, ...]
    notices: list[str]


def upgrade(engine: Engine, contract: Table, relation: str, eligibility: str | None) -> Upgraded:
    """`eligibility` is an upgraded query, from which attribution takes its members."""
    supplied = engine.columns(UserQuery(f"select * from {relation}"))
    spelt = {name.lower(): name for name in supplied}
    notices = []

    renamed = {
        new: found
        for new, older in (_RENAMED_EVERYWHERE | _RENAMED.get(contract.name, {})).items()
        if new in contract.types and new not in spelt
        if (found := [spelt[name] for name in older.split() if name in spelt])
    }
    if renamed:
        renames = (f"{' or else '.join(found)} as {new}" for new, found in renamed.items())
        notices.append(f"Read under their 1.0 names in {contract.name}: {', '.join(renames)}.")

    cast = [
        name
        for name, kind in supplied.items()
        if name.lower() in contract.types and _can_cast(engine, contract, relation, name, kind)
    ]
    if cast:
        changes = (f"{n} from {supplied[n].lower()} to {contract.types[n.lower()]}" for n in cast)
        notices.append(f"Cast to their 1.0 types in {contract.name}: {', '.join(changes)}.")

    added = {*_ADDED.get(contract.name, "").split(), *_ADDED_EVERYWHERE} - {*spelt, *contract.key}
    filled = tuple(name for name in contract.types if name in added)

    def typed(value: str, name: str) -> str:
        return f"cast({value} as {contract.types[name.lower()].sql})"

    values = {name: identifier(name) for name in supplied}
    values |= {name: typed(identifier(name), name) for name in cast}
    values |= {name: typed("null", name) for name in filled}
    for new, found in renamed.items():
        values[new] = f"coalesce({', '.join(typed(identifier(old), new) for old in found)})"
    listed = ", ".join(f"{value} as {identifier(name)}" for name, value in values.items())
    query = f"select {listed} from {relation}"

    if contract.name == "provider_attribution" and "member_id" not in spelt and eligibility:
        query = _with_members(query, eligibility)
        notices.append(
            "provider_attribution has no member_id, so it was taken from eligibility. In a month"
            " without coverage, which attributes nobody, person_id stands in."
        )
    return Upgraded(query, filled, notices)


def _can_cast(engine: Engine, contract: Table, relation: str, name: str, kind: str) -> bool:
    """Whether it has a type that older versions took. Others are for the checks to report."""
    column, name, family = identifier(name), name.lower(), family_of(kind)
    wanted = contract.types[name]
    if satisfies(kind, wanted):
        return False
    lost = f"{column} is not null"
    if wanted is Type.INTEGER and name.endswith(("_flag", "duration")):
        if family is Family.BOOLEAN:
            return True
        lost = f"not regexp_full_match(cast({column} as varchar), '[0-9]{{1,9}}')"
    elif name in ("file_date", "ingest_datetime"):
        is_iso = f"regexp_matches(cast({column} as varchar), '^[0-9]{{4}}-')"
        lost += f" and not ({is_iso} and try_cast({column} as {wanted.sql}) is not null)"
    _, rows = engine.ask(f"select 1 from {relation} where {lost} limit 1")
    return not list(rows)


def _with_members(attribution: str, eligibility: str) -> str:
    same = ("person_id", "payer", "plan", "data_source")
    joined = " and ".join(f'attributed."{name}" = span."{name}"' for name in same)
    return f"""
        select attributed.*, coalesce(members.member_id, attributed.person_id) as member_id
        from ({attribution}) as attributed
        left join lateral (
            select distinct span.member_id from ({eligibility}) as span
            where {joined} and cast(attributed.year_month as varchar)
                between strftime(try_cast(span.enrollment_start_date as date), '%Y%m')
                and coalesce(strftime(try_cast(span.enrollment_end_date as date), '%Y%m'), '999912')
        ) as members on true"""
