"""Makes a sender's name for a category or a code system fit for a message."""

import re

from duckdb import DuckDBPyConnection

from sayan.connectors.fhir.patients import PATIENT

_CODE_LIKE = re.compile(r"[A-Za-z0-9_.:/-]{1,120}")
# A site, or the registered part of an OID.
_PUBLISHER = re.compile(
    r"https?://[A-Za-z.-]+(?:[0-9]{1,2}[A-Za-z.-]+)?(?=/|$)"
    r"|urn:oid:2\.16\.840\.1\.113883(?:\.(?:5|6|12)\.[0-9]{1,4})?(?![0-9])"
    r"|urn:oid:1\.2\.840\.114350(?![0-9])"
)
_WORD = re.compile("[A-Za-z0-9]+")
_MOST_DIGITS = 2
_SHORTEST_PART = 4


def without_identifiers(db: DuckDBPyConnection, label: str) -> str:
    """Stars each word that may identify someone: a number, or part of a known name or id."""
    if not label:
        return "none given"
    if not _CODE_LIKE.fullmatch(label):
        return "free text"
    publisher = found[0] if (found := _PUBLISHER.match(label)) else ""
    rest = label.removeprefix(publisher)
    has_number = sum(map(str.isdigit, rest)) > _MOST_DIGITS
    private = _private_words(db, _WORD.findall(rest.lower()))

    def shown(word: re.Match[str]) -> str:
        is_private = word[0].lower() in private or (has_number and not word[0].isalpha())
        return "*" if is_private else word[0]

    return publisher + _WORD.sub(shown, rest)


def _private_words(db: DuckDBPyConnection, words: list[str]) -> set[str]:
    found = db.execute(
        f"""
        with personal(text) as (
            select unnest(list_prepend(id, list_transform(identifiers, lambda own: own.value)))
            from resource where type in ('Patient', 'Coverage', 'ExplanationOfBenefit', 'Encounter')
                and counted
            union all
            select unnest([first_name, middle_name, last_name]) from {PATIENT.staged}
        )
        select distinct word
        from (select unnest(regexp_extract_all(lower(text), '[a-z0-9]+')) as part from personal),
            (select unnest($1::varchar[]) as word)
        where word = part or (length(part) >= {_SHORTEST_PART} and contains(word, part))""",
        [words],
    )
    return {word for (word,) in found.fetchall()}
