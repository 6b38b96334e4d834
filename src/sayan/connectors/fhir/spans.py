"""What is settled for Coverages once the claims under them are known."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from sayan.connectors.fhir.coverage import PAYER
from sayan.connectors.fhir.mapping import (
    KEPT,
    PATIENT_ID,
    ResourceMapping,
    name_of,
    with_references,
)

_SERVICE_DATES = {"medical_claim": "claim_start_date", "pharmacy_claim": "dispensing_date"}


def list_claims(db: DuckDBPyConnection, claims: Sequence[ResourceMapping]) -> None:
    """Makes `covered_claim`, which the other steps read."""
    db.execute("""create table covered_claim (
        patient_id varchar, coverage_id varchar, insurer varchar, day date, is_paid boolean)""")
    for mapping in claims:
        db.execute(f"""
            insert into covered_claim
            select {PATIENT_ID}, if(contains(coverage.id, '#'), null, coverage.id),
                {name_of("insurer")}, as_date(main.{_SERVICE_DATES[mapping.table]}), main._paid > 0
            from {with_references(mapping)} where {KEPT} and main._place = 1""")


def restore_ended(db: DuckDBPyConnection, coverage: ResourceMapping) -> None:
    """Payers mark a Coverage cancelled when it ends. A claim paid under it shows that it was real.

    A claim that names no Coverage shows that only if no other was in force.
    """
    db.execute(f"""
        with span as (
            select main._id, main._reason, {PATIENT_ID} as patient_id,
                as_date(main.enrollment_start_date) as first_day,
                as_date(main.enrollment_end_date) as last_day
            from {with_references(coverage)} where main._counted
        )
        update {coverage.staged} set _reason = null
        where _reason = 'cancelled' and _id in (
            select span._id from span
            join covered_claim as claim on claim.patient_id = span.patient_id
                and claim.day between span.first_day and span.last_day
            where span._reason = 'cancelled' and claim.is_paid and coalesce(
                claim.coverage_id = span._id,
                not exists (
                    from span as other
                    where other._reason is null and other.patient_id = claim.patient_id
                        and claim.day >= other.first_day
                        and claim.day <= coalesce(other.last_day, claim.day)
                )
            )
        )""")


def name_payers(db: DuckDBPyConnection, coverage: ResourceMapping) -> Iterator[str]:
    """Enrollment needs a payer. Failing the insurer that its claims agree on, it is `unknown`."""
    db.execute(f"""
        create table unnamed_payer as
        select main._id, coalesce(claims.insurer, 'unknown') as payer
        from {with_references(coverage)}
        left join (
            select coverage_id, min(insurer) as insurer from covered_claim
            group by coverage_id having min(insurer) = max(insurer)
        ) as claims on claims.coverage_id = main._id
        where {KEPT} and {PAYER} is null;

        update {coverage.staged} as main set payor_identifier = found.payer
        from unnamed_payer as found where found._id = main._id;

        update fact set payer = found.payer
        from unnamed_payer as found where found._id = fact.id and fact.type = 'Coverage';""")
    [(count,)] = db.execute("select count(*) from unnamed_payer where payer = 'unknown'").fetchall()
    if count:
        yield (
            f"FHIR: {count:,} Coverage(s) name no payor, so their payer is `unknown`. If the export"
            " has one payer, set the connector's payer."
        )


def drop_repeated(db: DuckDBPyConnection, coverage: ResourceMapping) -> None:
    """Of Coverages that would share a key, the one that lasts longest stays."""
    terms = ", ".join(coverage.linked[name] for name in ("payer", "plan", "member_id"))
    db.execute(f"""
        update {coverage.staged} set _reason = 'another Coverage has the same start and plan'
        where _reason is null and _id in (
            select main._id from {with_references(coverage)}
            left join person on person.patient_id = {PATIENT_ID}
            where {KEPT}
            qualify row_number() over (
                partition by coalesce(person.person_id, {PATIENT_ID}), {terms},
                    as_date(main.enrollment_start_date)
                order by as_date(main.enrollment_end_date) desc nulls first, main._id
            ) > 1
        )""")
