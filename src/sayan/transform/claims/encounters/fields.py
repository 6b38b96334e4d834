"""An encounter's fields, from the lines that it won."""

from collections.abc import Iterator

from sayan.sql.expressions import bits, flag, length_of_stay, listed, same
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import literals
from sayan.transform.claims.categories.rules import wins
from sayan.transform.claims.encounters.types import ENCOUNTER_TYPES, FLAGS, STAYS, Method, is_by
from sayan.transform.normalize.claim_codes import DRG, join_label
from sayan.transform.normalize.diagnoses import join_description
from sayan.transform.normalize.rows import CLAIM

_AMOUNTS = ("paid_amount", "allowed_amount", "charge_amount")
_SUMS = listed(f"sum({name}) as {name}" for name in _AMOUNTS)
_DIAGNOSIS = ("diagnosis_code", "diagnosis_code_type")
_FROM_FIRST_LINE = (
    "admit_source_code",
    "admit_type_code",
    "drg_code_type",
    "drg_code",
    "facility_npi",
    *_DIAGNOSIS,
)
_MARKS = {
    **{name: test for name, (_, test) in FLAGS.items()},
    "cesarean": wins("l/d - cesarean delivery"),
    "institutional": "claim_type = 'institutional'",
    "professional": "claim_type = 'professional'",
}
"""What may hold of a line. Each is a bit of `marks`, so that one aggregate gathers them all."""


def _has(mark: str, marks: str = "totals.marks") -> str:
    return f"({marks} & {1 << list(_MARKS).index(mark)}) <> 0"


def models() -> Iterator[Model]:
    yield _claim_diagnoses()
    yield _won_lines()
    yield _claim_parts()
    yield _stay_lines()
    yield _encounters()


def _claim_diagnoses() -> Model:
    return Model(
        "work.claim_diagnosis",
        "a claim whose lines differ in their first diagnosis",
        f"""
        select {listed(CLAIM)}, max(diagnosis_code_1) as diagnosis_code
        from work.claim_line
        group by {listed(CLAIM)}
        having count(diagnosis_code_1) < count(*)
            or min(diagnosis_code_1) <> max(diagnosis_code_1)""",
    )


def _won_lines() -> Model:
    return view(
        "work.won_line",
        "a medical claim line that reaches Core",
        f"""
        select line.*, won.encounter_key, won.category, won.candidates,
            case when line.claim_type = 'undetermined' then line.diagnosis_code_1
                else coalesce(diagnoses.diagnosis_code, line.diagnosis_code_1)
            end as diagnosis_code
        from work.claim_line as line
        join work.line_encounter as won on won.{ROW} = line.{ROW}
        left join work.claim_diagnosis as diagnoses on {same("diagnoses", "line", CLAIM)}""",
    )


def _claim_parts() -> Model:
    grain = listed(("encounter_key", "claim_id", "facility_npi", *_DIAGNOSIS))
    return Model(
        "work.encounter_part",
        "an encounter's lines of one claim that agree on facility and diagnosis",
        f"""
        select {grain}, {_SUMS},
            bit_or({bits(_MARKS.values())}) as marks
        from work.won_line
        group by {grain}""",
    )


def _stay_lines() -> Model:
    def place(order: str) -> str:
        tie_breakers = "line.claim_id, line.claim_line_number"
        return (
            f"row_number() over (partition by line.encounter_key order by {order}, {tie_breakers})"
        )

    from_first = ", ".join(
        f"max(case when from_start = 1 then {name} end) as {name}" for name in _FROM_FIRST_LINE
    )
    return view(
        "work.stay_field",
        "a stay that won an institutional line",
        f"""
        select encounter_key, {from_first},
            max(case when from_end = 1 then discharge_disposition_code end)
                as discharge_disposition_code
        from (
            select line.encounter_key, {listed(_FROM_FIRST_LINE, "line")},
                line.discharge_disposition_code,
                {place("line.start_date")} as from_start,
                {place("coalesce(line.end_date, line.latest_start_date) desc")} as from_end
            from work.won_line as line
            join work.encounter_identity as stay on stay.encounter_key = line.encounter_key
            where line.claim_type = 'institutional' and {is_by(*STAYS)}
        ) as lines
        group by encounter_key""",
    )


def _top_paid(columns: tuple[str, ...]) -> str:
    return f"""
        select encounter_key, {listed(columns)}
        from (
            select encounter_key, {listed(columns)}, sum(paid_amount) as paid_amount
            from work.encounter_part
            where {columns[0]} is not null
            group by encounter_key, {listed(columns)}
        ) as totals
        qualify row_number() over (
            partition by encounter_key order by paid_amount desc, {listed(columns)}
        ) = 1"""


def _computed_by(word: str | None, value: str, otherwise: str = "0") -> str:
    if word is None:
        return value
    kinds = literals(kind.number for kind in ENCOUNTER_TYPES if word in kind.flags.split())
    return f"case when identity.encounter_kind in {kinds} then {value} else {otherwise} end"


def _encounters() -> Model:
    def by(*methods: Method) -> str:
        return is_by(*methods, column="identity.encounter_kind")

    diagnosis, diagnosis_type = (
        f"case when {by(*STAYS)} then stay.{name} else top_diagnosis.{name} end"
        for name in _DIAGNOSIS
    )
    facility = f"""case when {by(*STAYS)} then stay.facility_npi
        when not {by(Method.OFFICE_DAY, Method.OFFICE_IMAGING)} then top_facility.facility_npi
    end"""
    flags = ", ".join(
        f"{_computed_by(word, flag(_has(name)))} as {name}" for name, (word, _) in FLAGS.items()
    )
    delivery_type = f"""case when {_has("cesarean")} then 'cesarean'
        when {_has("delivery_flag")} then 'vaginal' end"""
    labelled = ("admit_source", "admit_type", "discharge_disposition")
    return view(
        "work.encounter",
        "an encounter",
        f"""
        with totals as (
            select encounter_key, {_SUMS}, bit_or(marks) as marks, count(*) as claim_count,
                count(case when {_has("institutional", "marks")} then 1 end) as inst_claim_count,
                count(case when {_has("professional", "marks")} then 1 end) as prof_claim_count
            from (
                select encounter_key, {_SUMS}, bit_or(marks) as marks
                from work.encounter_part
                group by encounter_key, claim_id
            ) as claims
            group by encounter_key
        ),
        top_diagnosis as ({_top_paid(_DIAGNOSIS)}),
        top_facility as ({_top_paid(("facility_npi",))})
        select identity.encounter_id, identity.person_id, identity.data_source,
            kinds.encounter_type, kinds.encounter_group, kinds.method as source_model,
            identity.start_date as encounter_start_date,
            coalesce(identity.end_date, identity.start_date) as encounter_end_date,
            case when {by(*STAYS, Method.SPAN)}
                then {length_of_stay("identity.start_date", "identity.end_date")}
            end as length_of_stay,
            {", ".join(f"stay.{n}_code, {n}.description as {n}_description" for n in labelled)},
            stay.drg_code_type, stay.drg_code, drg.description as drg_description,
            {facility} as facility_npi, facility.provider_organization_name as facility_name,
            facility.primary_specialty_description as facility_type,
            {diagnosis} as primary_diagnosis_code, {diagnosis_type} as primary_diagnosis_code_type,
            descriptions.description as primary_diagnosis_description,
            {flags}, {_computed_by("birth", delivery_type, "null")} as delivery_type,
            {listed(_AMOUNTS, "totals")},
            totals.claim_count, totals.inst_claim_count, totals.prof_claim_count
        from work.encounter_identity as identity
        join work.encounter_kind as kinds on kinds.encounter_kind = identity.encounter_kind
        join totals on totals.encounter_key = identity.encounter_key
        left join work.stay_field as stay on stay.encounter_key = identity.encounter_key
        left join top_diagnosis on top_diagnosis.encounter_key = identity.encounter_key
        left join top_facility on top_facility.encounter_key = identity.encounter_key
        left join intermediate.claim_npi as facility on facility.npi = {facility}
        {join_description("descriptions", diagnosis_type, diagnosis)}
        {" ".join(join_label(name, f"'{name}'", f"stay.{name}_code") for name in labelled)}
        {join_label("drg", DRG.set_on("stay"), "stay.drg_code")}""",
    )
