"""What values show about ids: whether they are unique, and whether another file has them."""

from sayan.tools.drafting.profile import MOST, Field, RawTable
from sayan.tools.drafting.words import is_known

_ID_WORDS = {"id", "number", "unique", "source"}
PERSON_WORDS = {"person", "patient", "member", "subscriber", "mrn", "mbi", "medicaid"}


def determines(source: RawTable, key: Field, other: Field) -> bool:
    """Whether nearly every value of `key` goes with one value of `other`."""
    [share] = source.ask(f"""
        select avg(cast(n <= 1 as integer)) from (
            select count(distinct {other.sql}) as n from {source.table}
            where {key.sql} is not null group by {key.sql}
        )
    """)
    return bool((share or 0) >= MOST)


def has_one_birth_date(source: RawTable, key: Field) -> bool:
    """True too if the file has no birth dates. A family's id has several."""
    births = [each for each in source.fields if "birth" in each.name.words and each.filled]
    return all(determines(source, key, each) for each in births)


def is_found_in(source: RawTable, field: Field, other: RawTable, key: Field) -> bool:
    [share] = source.ask(f"""
        select avg(cast(id in (
            select trim(cast({key.sql} as varchar)) from {other.table} where {key.sql} is not null
        ) as integer))
        from (select distinct trim(cast({field.sql} as varchar)) as id from {source.table})
        where id <> ''
    """)
    return bool((share or 0) >= MOST)


def possible_person_ids(source: RawTable) -> list[Field]:
    """Full columns of ids whose headers do not say that they are of something else."""
    return [
        each
        for each in source.fields
        if each.filled >= MOST * source.rows
        and each.has_id_values
        and not any(map(is_known, each.name.words - _ID_WORDS - PERSON_WORDS))
    ]


def unexplained_id(source: RawTable, claim: Field | None) -> Field | None:
    """The one id of unknown meaning that a claim has one of, and that has one birth date."""
    found = [
        each
        for each in possible_person_ids(source)
        if "id" in each.name.words
        and len(each.name.words) > 1
        and (not claim or determines(source, claim, each))
        and has_one_birth_date(source, each)
    ]
    return found[0] if len(found) == 1 else None
