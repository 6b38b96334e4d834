"""Refuses valid JSON that would be misread as FHIR R4. It looks at the view `stored`."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.fhir import versions
from sayan.errors import InputError
from sayan.sql.quoting import literal

# Numbers are in quotes by now. Inside a string, the quotes of these patterns would be escaped.
_AMOUNT = r'"amount"\s*:\s*\{[^{}]*"value"\s*:\s*"([^"]*)"'
_NO_MONEY = r'"amount"\s*:\s*([^\s{n]|\{[^{}]*"value"\s*:\s*[^\s"n])'

# `from_json` reads an element of another shape as null, which would lose these rows or dollars.
# Converters from XML write a list of one as an object.
_SHAPES = {
    "Bundle": {"entry": "ARRAY"},
    "ExplanationOfBenefit": {
        "item": "ARRAY",
        "adjudication": "ARRAY",
        "item[*].adjudication": "ARRAY",
        "total": "ARRAY",
        "payment": "OBJECT",
    },
}
_OPENERS = {"ARRAY": r"\[", "OBJECT": r"\{"}


def refuse_faults(db: DuckDBPyConnection) -> None:
    _refuse_other_releases(db)
    _refuse_unreadable_amounts(db)
    _refuse_other_shapes(db)
    _refuse_two_cms_versions(db)


def _first_files(db: DuckDBPyConnection, finding: str) -> list[tuple[str, Path]]:
    """Each value of `finding` other than null, with the first file that gives it."""
    found = db.execute(f"""
        select finding, min(path)
        from (select distinct file, {finding} as finding from stored)
        join file on plain = file where finding is not null group by all order by all""")
    return [(value, Path(path)) for value, path in found.fetchall()]


def _refuse_other_releases(db: DuckDBPyConnection) -> None:
    for release, file in _first_files(db, "type || ' is FHIR ' || other_release"):
        raise InputError(
            f"one {release}. Sayan reads R4 only. Export the data again"
            " as R4; for BCDA, AB2D and Blue Button, use version 3 of the API.",
            file,
        )


def _refuse_unreadable_amounts(db: DuckDBPyConnection) -> None:
    finding = f"""case when type <> 'ExplanationOfBenefit' then null
        when regexp_matches(body, {literal(_NO_MONEY)}) or len(list_filter(
            regexp_extract_all(body, {literal(_AMOUNT)}, 1),
            lambda written: try_cast(written as decimal(24,6)) is null
        )) > 0 then type end"""
    for kind, file in _first_files(db, finding):
        raise InputError(
            f"an {kind} has an amount that is not a number of at most 18 whole digits."
            ' Write it as FHIR does, such as "amount": {"value": 1200.50}.',
            file,
        )


def _refuse_other_shapes(db: DuckDBPyConnection) -> None:
    cases = " ".join(
        f"when {_is_misshapen(kind, path, wanted)}"
        f" then {literal(f'one {kind} has {path} that is not a JSON {wanted.lower()}')}"
        for kind, elements in _SHAPES.items()
        for path, wanted in elements.items()
    )
    for fault, file in _first_files(db, f"case {cases} end"):
        raise InputError(f"{fault}, as FHIR requires. Export it again as FHIR's own JSON.", file)


def _is_misshapen(kind: str, path: str, wanted: str) -> str:
    """The pattern spares nearly every resource from being parsed again."""
    pattern = rf'"{path.rpartition(".")[2]}"\s*:\s*[^\s{_OPENERS[wanted]}]'
    shapes = f"json_type(body, '$.{path}')"
    return f"""case when type <> {literal(kind)} then false
        when regexp_matches(body, {literal(pattern)}) then len(list_filter(
            {shapes if "*" in path else f"[{shapes}]"},
            lambda shape: shape not in ('{wanted}', 'NULL')
        )) > 0 end"""


def _refuse_two_cms_versions(db: DuckDBPyConnection) -> None:
    found = _first_files(db, versions.CMS_VERSION)
    if len(found) > 1:
        raise InputError(
            "is from version 2 of CMS's API, and the export also has version 3. They give one"
            " Patient id to different people, and send each claim under a new id. Move version 2's"
            " files out, or read them with another connector under another data_source.",
            found[0][1],
        )
