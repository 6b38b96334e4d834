"""From files to the view `resource`: one row for each, out of its bundle, with its JSON as text.

The text is most of the volume, so it stays on disk. Only keys are held in memory.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import duckdb

from sayan.connectors.base import Workspace
from sayan.connectors.fhir import copies, faults, files, versions
from sayan.errors import InputError
from sayan.sql.quoting import exact_path, literal, literals, parquet_rows

MAX_DOCUMENT_BYTES = 1 << 30
MAX_NESTING = 8
_LEVELS = 16  # Above MAX_NESTING, so that rows of different levels never share a number.
# DuckDB sets aside a multiple of this for each thread, so it starts small.
_DOCUMENT_SIZES = (1 << 24, 1 << 27, MAX_DOCUMENT_BYTES)
_PARQUET = "(format parquet, compression snappy, row_group_size_bytes '16MB')"
_HEAD = json.dumps(
    {
        **dict.fromkeys(("id", "status", *versions.ELEMENTS), "varchar"),
        "meta": {"lastUpdated": "varchar", "versionId": "varchar"},
        "contained": [{"id": "varchar"}],
        "identifier": [{"system": "varchar", "value": "varchar"}],
    }
)
_ENTRIES = json.dumps(
    {
        "entry": [
            {
                "fullUrl": "varchar",
                "resource": "json",
                "request": {"method": "varchar", "url": "varchar"},
                "response": {"status": "varchar"},
            }
        ]
    }
)
_LINKS = json.dumps({"link": [{"relation": "varchar", "url": "varchar"}]})
# As text, a number keeps its digits: the JSON reader would take it through a float.
# Inside a string, the quotes of this pattern are escaped, so it matches only real keys.
_NUMBER = r'("value(?:Decimal)?"\s*:\s*)(-?[0-9][0-9.eE+-]*)'
_CLAIMS = ("ExplanationOfBenefit", "Coverage")


def read(
    workspace: Workspace, export: Path, found: Sequence[Path], types: Collection[str]
) -> list[str]:
    """Keeps the text of resources of `types`. Gives notices."""
    db, folder = workspace.db, workspace.scratch
    db.execute("set preserve_insertion_order = false")
    plain = {files.plain_copy(file, folder): file for file in found}
    db.execute(
        "create table file as select unnest($1) as plain, unnest($2) as path, unnest($3) as name",
        [[str(p.absolute()) for p in plain], [*map(str, found)], [file.name for file in found]],
    )
    levels = [folder / "level-0.parquet"]
    _read_documents(db, plain, types, levels[0])
    while nested := _file_with_containers(db, levels[-1]):
        if len(levels) > MAX_NESTING:
            raise InputError(
                f"its bundles are nested more than {MAX_NESTING} deep. Export the"
                " resources as NDJSON.",
                nested,
            )
        levels.append(folder / f"level-{len(levels)}.parquet")
        _store(db, _contents(levels[-2]), types, levels[-1])
    stored = " union all ".join(
        f"select * exclude (file_row_number), file_row_number * {_LEVELS} + {level} as number"
        f" from {parquet_rows(file, 'file_row_number = true')}"
        for level, file in enumerate(levels)
    )
    db.execute(f"create view stored as {stored}")
    faults.refuse_faults(db)
    copies.date_files(workspace, export, found)
    copies.choose(db)
    _add_contained(db, types, folder / "contained.parquet")
    return [*_notices(db), *copies.notices(db)]


def _read_documents(
    db: duckdb.DuckDBPyConnection, plain: dict[Path, Path], types: Collection[str], into: Path
) -> None:
    for size in _DOCUMENT_SIZES:
        documents = f"""
            select filename as file, null::varchar as url, null::timestamptz as deleted,
                regexp_replace(json::varchar, {literal(_NUMBER)}, '\\1"\\2"', 'g') as body
            from read_json_objects(
                [{", ".join(map(exact_path, plain))}], format = 'unstructured', filename = true,
                compression = 'uncompressed', hive_partitioning = false,
                maximum_object_size = {size}
            )"""
        try:
            _store(db, documents, types, into)
        except duckdb.InvalidInputException as error:
            copy = next(files.named_in(str(error), list(plain)), None)
            if copy is None:
                raise
            if "maximum_object_size" not in str(error):
                raise files.malformed(plain[copy], copy) from None
        else:
            return
    raise InputError(
        "holds one JSON value of more than"
        f" {MAX_DOCUMENT_BYTES:,} bytes. Export it as NDJSON, or as several bundles.",
        plain[copy] if copy else None,
    )


def _store(db: duckdb.DuckDBPyConnection, rows: str, types: Collection[str], into: Path) -> None:
    db.execute(f"""
        copy (
            select file, url, deleted, type, head.status as status,
                coalesce(
                    nullif(head.id, ''), nullif(regexp_extract(url, '[^:/]+$'), ''), md5(body)
                ) as id,
                try_cast(head.meta.lastUpdated as timestamptz) as updated,
                try_cast(head.meta.versionId as bigint) as version,
                head.identifier as identifiers,
                len(head.contained) > 0 as has_contained,
                {versions.other_release("head")} as other_release,
                hash(body) as digest,
                case when type in {literals([*types, "Bundle", "(list)"])} then body end as body
            from (
                select *, case
                    when deleted is not null then '(deletion)'
                    when starts_with(body, '[') then '(list)'
                    when regexp_full_match(head.resourceType, '[A-Z][A-Za-z]{{1,40}}')
                        then head.resourceType
                    else '(other)' end as type
                from (select *, from_json(body, {literal(_HEAD)}) as head from ({rows}))
            )
        ) to {literal(into)} {_PARQUET}""")


def _file_with_containers(db: duckdb.DuckDBPyConnection, level: Path) -> Path | None:
    [(path,)] = db.execute(f"""
        select min(path) from {parquet_rows(level)} as stored
        join file on plain = stored.file where type in ('Bundle', '(list)')""").fetchall()
    return Path(path) if path else None


def _contents(level: Path) -> str:
    source = parquet_rows(level)
    return f"""
        select file, if(deletes, entry.request.url, entry.fullUrl) as url,
            if(deletes, coalesce(updated, 'infinity'), null) as deleted,
            entry.resource::varchar as body
        from (
            select *, coalesce(entry.request.method = 'DELETE', false) as deletes
            from (
                select file, updated, unnest(from_json(body, {literal(_ENTRIES)}).entry) as entry
                from {source} where type = 'Bundle'
            )
        )
        -- Only a request or a response may lack a resource. Any other such entry is counted.
        where deletes or entry.resource is not null
            or (entry.request is null and entry.response is null)
        union all
        select file, null, null, unnest(from_json(body, '["json"]'))::varchar
        from {source} where type = '(list)'"""


def _add_contained(db: duckdb.DuckDBPyConnection, types: Collection[str], into: Path) -> None:
    """What a claim contains only describes the claim, so it is looked up but gives no row."""
    db.execute(f"""
        copy (
            select file, scope, counted, head.resourceType as type, body,
                scope || '#' || coalesce(head.id, md5(body)) as id,
                coalesce(reason, if(head.status = 'entered-in-error', 'entered in error', null))
                    as reason
            from (
                select *, from_json(body, {literal(_HEAD)}) as head
                from (
                    select file, scope, reason, type not in {literals(_CLAIMS)} as counted,
                        unnest(list_distinct(
                            from_json(body, '{{"contained": ["json"]}}').contained::varchar[]
                        )) as body
                    from outermost
                    where has_contained and {copies.is_current("reason")}
                )
            )
            where head.resourceType in {literals(types)}
                and (counted or head.resourceType not in ('Observation', 'ExplanationOfBenefit'))
        ) to {literal(into)} {_PARQUET};

        create view resource as
        select type, id, scope, file, url, identifiers, counted, reason, body from outermost
        union all by name
        select * from {parquet_rows(into)}""")


def _notices(db: duckdb.DuckDBPyConnection) -> Iterator[str]:
    ((pages,),) = db.execute(f"""
        with link as (
            select unnest(from_json(body, {literal(_LINKS)}).link, recursive := true)
            from stored where type = 'Bundle'
        )
        select count(*) from (
            select url from link where relation = 'next'
            except select url from link where relation = 'self'
        )""").fetchall()
    if pages:
        yield (
            f"FHIR: {pages:,} bundle(s) name a next page that no file says it is, so the export"
            " may be incomplete. Sayan follows no link: save every page."
        )
