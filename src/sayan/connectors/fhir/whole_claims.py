"""What is settled for a claim as a whole, once its references can be followed."""

from duckdb import DuckDBPyConnection

from sayan.connectors.fhir.claim_status import CANCELLED, DENIED
from sayan.connectors.fhir.mapping import PATIENT_ID, ResourceMapping, with_references
from sayan.sql.quoting import literal, literals

_SUPERSEDED = "replaced by another version of the claim"
_DAY_IN_MS = 86_400_000


def drop_superseded(db: DuckDBPyConnection, mapping: ResourceMapping) -> None:
    """Leaves one version of each of CMS's claims, whose versions share only a control number.

    The national history beats the shared systems, and then the later wins. A cancellation comes
    with the version that follows it, so on one day it loses. Two adjustments of one original
    are versions too, whatever their own numbers.
    """
    # Nothing promises that a drug plan numbers each refill anew.
    fill = "main.dispensing_date" if mapping.table == "pharmacy_claim" else "null"
    latest = f"""created desc nulls last, first_day desc nulls last,
        epoch_ms(updated) // {_DAY_IN_MS} desc nulls last,
        _reason is not distinct from {literal(CANCELLED)}, updated desc nulls last, _id desc"""
    db.execute(f"""
        with version as (
            select main.*, {PATIENT_ID} as patient_id, {fill} as fill, file_date.first_day
            from {with_references(mapping)}
            join file on file.plain = main._file join file_date using (path)
            where main._place = 1 and main.control_number is not null
                and (main._reason is null or main._reason in {literals([CANCELLED, DENIED])})
        ),
        standing as (
            from version qualify row_number() over (
                partition by patient_id, control_number, fill order by is_shared_system, {latest}
            ) = 1
        ),
        last_adjustment as (
            from standing qualify row_number() over (
                partition by patient_id, coalesce(original_number, 'own ' || _id) order by {latest}
            ) = 1
        )
        update {mapping.staged} set _reason = {literal(_SUPERSEDED)}
        where _reason is null
            and _id in (select _id from version except select _id from last_adjustment)""")


def drop_replaced(db: DuckDBPyConnection, mapping: ResourceMapping) -> None:
    """Drops a claim that `related` says another claim of the same patient has replaced.

    A cancelled, denied or superseded claim still replaces the one before it. Two versions that
    share a claim number each seem to replace the other, and then the later stays.
    """
    db.execute(f"""
        with claim as (
            select main._id, {PATIENT_ID} as patient_id, main.known_as, main.related,
                main.control_number,
                {{created: coalesce(main.created, '-infinity'), id: main._id}} as age
            from {with_references(mapping)}
            where main._place = 1 and (
                main._reason is null
                or main._reason in {literals([CANCELLED, DENIED, _SUPERSEDED])}
            )
        ),
        mention as (
            select _id, patient_id, age, control_number, other.relationship,
                unnest(other.names) as name
            from (select *, unnest(related) as other from claim)
            where other.relationship in ('prior', 'replaces', 'replacedby')
        ),
        replacement as (
            select if(relationship = 'replacedby', mention.age, named.age) as earlier,
                if(relationship = 'replacedby', named.age, mention.age) as later
            from mention
            join (select *, unnest(known_as) as name from claim) as named
                on named.name = mention.name and named._id <> mention._id
                and named.patient_id is not distinct from mention.patient_id
                and coalesce(named.control_number <> mention.control_number, true)
        )
        update {mapping.staged} set _reason = 'replaced by a later claim'
        where _reason is null and _id in (
            select earlier.id from replacement as one
            where earlier < later or not exists (
                from replacement as back
                where back.earlier = one.later and back.later = one.earlier
            )
        )""")


def collect_codes(db: DuckDBPyConnection, medical: ResourceMapping) -> None:
    """Makes `claim_diagnoses` and `claim_procedures`: each claim's ICD codes, principal first.

    A diagnosis counts once. One that is only the reason for admission was not confirmed, and is
    used only if the claim has no other.
    """
    for element, repeats in (("diagnoses", "code"), ("procedures", "code, detail")):
        db.execute(f"""
            create table claim_{element} as
            with listed as (
                select _id, one.rank, one.sequence, one.detail,
                    coalesce(if(one.coded.rank < 99, one.coded.code, null), fact.code) as code,
                    regexp_extract(
                        if(one.coded.rank < 99, one.coded.system, fact.code_system), 'icd-[0-9]+'
                    ) as version
                from (
                    select _id, unnest({element}) as one from {medical.staged}
                    where _reason is null
                )
                left join fact on fact.key = one.key
            ),
            once as (
                select _id, code, min(version) as version, min([rank, sequence]) as place,
                    first(detail order by detail is null, rank, sequence) as first_detail
                from listed where code is not null group by _id, {repeats}
                qualify place[1] < 3 or min(place[1]) over (partition by _id) = 3
            )
            select _id, first(version order by place, code) as version,
                list(code order by place, code, first_detail) as codes,
                list(first_detail order by place, code, first_detail) as details
            from once group by _id""")
