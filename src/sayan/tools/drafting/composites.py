"""Values that a file splits over several columns, each put together as one more field."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from sayan.sql.quoting import literals
from sayan.tools.drafting.listed_codes import LISTED
from sayan.tools.drafting.profile import MOST, Field, RawTable
from sayan.tools.drafting.words import Name

_DATE_PARTS = ({"year", "yy", "yyyy", "ccyy"}, {"month", "mm"}, {"day", "dd", "dy"})
_BILL_PARTS = ({"facility", "institutional"}, {"class", "classification"}, {"frequency"})


def composed_fields(source: RawTable) -> list[Field]:
    if source.composed is None:
        source.composed = [*_dates(source), *_bill_types(source)]
    return source.composed


def with_uncovered_part(source: RawTable, paid: Field) -> Field:
    """A plan's payment for what is covered, plus its payment for what is not."""
    if "covered" not in paid.name.words:
        return paid
    wanted = {"non", "covered", "paid"} | (paid.name.words & {"plan", "payer"})
    others = [each for each in source.fields if wanted <= each.name.words]
    if len(others) != 1 or not others[0].filled:
        return paid
    if _repeats_another(source, others[0]):
        return paid
    parts = (paid, others[0])
    if any(each.shares.get("plain_number", 0) < 1 for each in parts):
        return paid
    sql = " + ".join(f"coalesce({_cast(each, 'decimal(18, 4)')}, 0)" for each in parts)
    total = _field(source, parts, paid.name, f"({sql})", "DECIMAL(18,4)", "number")
    return total if total.shares else paid


def _repeats_another(source: RawTable, amount: Field) -> bool:
    """Some extracts fill the plan's uncovered payment with what the patient paid."""
    others = [f for f in source.fields if f is not amount and f.name.words & {"paid", "pay"}]
    same = (f"bool_and({amount.sql} is not distinct from {other.sql})" for other in others)
    return any(source.ask(f"select {test} from {source.table}")[0] for test in same)


def without_placeholders(field: Field) -> Field:
    """A code column in which a filler such as `N/A` is null."""
    if not field.placeholders or field.parts:
        return field
    known = literals(sorted(field.placeholders))
    sql = f"case when upper(trim({field.sql})) not in {known} then {field.sql} end"
    return replace(field, parts=(field,), expression=sql)


def _dates(source: RawTable) -> Iterator[Field]:
    groups: dict[tuple[frozenset[str], int | None], dict[int, Field]] = {}
    for each in source.fields:
        for place, words in enumerate(_DATE_PARTS):
            if each.name.words & words and each.looks_like("small" if place else "year"):
                rest = (each.name.words - words) | {"date"}
                groups.setdefault((rest, each.name.number), {})[place] = each
    for (rest, number), found in groups.items():
        if len(found) == len(_DATE_PARTS):
            parts = [found[place] for place in sorted(found)]
            sql = f"make_date({', '.join(_cast(each, 'integer') for each in parts)})"
            yield _field(source, parts, Name(rest, number), sql, "DATE", "date")


def _bill_types(source: RawTable) -> Iterator[Field]:
    """CMS and others send the digits of a bill type apart."""
    digits = [each for each in source.fields if each.looks_like("character")]
    found = [[each for each in digits if each.name.words & words] for words in _BILL_PARTS]
    if not found[0] and not found[1]:
        heads = [each for each in source.fields if each.looks_like("two_digits")]
        found[:2] = [[each for each in heads if each.name.words >= {"bill", "type"}]]
    # The digits of one code are filled together, and their headers are alike.
    together = [
        parts
        for parts in product(*found)
        if len({each.filled for each in parts}) == 1
        and len({each.header for each in parts}) == len(parts)
    ]
    if not together:
        return
    parts = max(together, key=_count_shared_words)
    sql = "(" + " || ".join(_cast(each, "varchar") for each in parts) + ")"
    [share] = source.ask(f"""
        select avg(cast({LISTED["listed_bill"]} as integer))
        from (select {sql} as value from {source.table}) where value is not null
    """)
    if (share or 0) >= MOST:
        name = Name(frozenset({"bill", "type"}), None)
        yield _field(source, parts, name, sql, "VARCHAR", "bill", "listed_bill")


def _count_shared_words(fields: Sequence[Field]) -> int:
    return len(frozenset.intersection(*(each.name.words for each in fields)))


def _cast(field: Field, kind: str) -> str:
    sql = f"nullif(trim({field.sql}), '')" if field.is_padded else field.sql
    return sql if kind.upper() == field.type else f"cast({sql} as {kind})"


def _field(
    source: RawTable, parts: Sequence[Field], name: Name, sql: str, kind: str, *shapes: str
) -> Field:
    """It has the shapes only if the SQL fails on no row."""
    filled, failed = source.ask(
        f"select count(try({sql})), count(*) - count(try(({sql}) is null)) from {source.table}"
    )
    return Field(
        header=" + ".join(each.header for each in parts),
        name=name,
        type=kind,
        filled=filled + failed,
        is_padded=False,
        shares={} if failed else dict.fromkeys(shapes, 1.0),
        values=frozenset(),
        parts=tuple(parts),
        expression=sql,
    )
