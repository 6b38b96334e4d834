"""Each clinical mart's account of its code lists: their versions, and what they do not know."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sayan.contract.common import DATA_SOURCE
from sayan.contract.declare import decimal, integer, string
from sayan.sql.arithmetic import quotient, rounded
from sayan.sql.expressions import inline_rows, union_all
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.terminology import CODE_SETS, CodeSet
from sayan.transform.context import Context
from sayan.transform.marts.declare import MartTable, Rows

_PARENT_LENGTHS = range(3, 7)


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """Records that a mart looks up in one of its lists."""

    code_set: str
    records: str
    """What they are, in the plural."""
    counts: str
    """A query for `data_source`, `record_count` and `unclassified_count`."""


def in_map(records: str, rows: str, *, code_set: str) -> Lookup:
    """For a list that should have every code. `rows` gives `data_source` and `code`."""
    code = CODE_SETS[code_set].columns[0]
    return Lookup(
        code_set=code_set,
        records=records,
        counts=f"""
        select data_source, sum(uses) as record_count,
            sum(case when known.{code} is null then uses else 0 end) as unclassified_count
        from ({_used(rows)}) as used
        left join code_sets.{code_set} as known on known.{code} = used.code
        group by data_source""",
    )


def in_selection(records: str, rows: str, *, code_set: str, where: str) -> Lookup:
    """For a list of some diagnoses, whose age shows where a listed code has since been divided."""
    lengths = inline_rows("parent", ["code_length"], ([length] for length in _PARENT_LENGTHS))
    listed_codes = f"select distinct code from code_sets.{code_set} where {where}"
    return Lookup(
        code_set=code_set,
        records=records,
        counts=f"""
        select data_source, sum(uses) as record_count, sum(uses * is_new) as unclassified_count
        from (
            select data_source, used.code, uses,
                case when count(own.code) = 0 and count(older.code) > 0 then 1 else 0 end as is_new
            from ({_used(rows)}) as used
            cross join {lengths}
            left join ({listed_codes}) as own on own.code = used.code
            left join ({listed_codes}) as older on older.code = substring(used.code, 1, code_length)
            group by data_source, used.code, uses
        ) as judged
        group by data_source""",
    )


def _used(rows: str) -> str:
    return f"""
        select data_source, code, count(*) as uses from ({rows}) as looked_up
        where code is not null group by data_source, code"""


@dataclass(frozen=True, kw_only=True)
class ListCoverage:
    mart: str
    schema: str
    lists: Sequence[CodeSet]

    @property
    def code_sets(self) -> list[str]:
        return [each.name for each in self.lists]

    @property
    def table(self) -> MartTable:
        return MartTable(
            name=f"{self.schema}.list_coverage",
            grain="a source with encounters, and a code list of the mart",
            columns=(
                DATA_SOURCE,
                string("code_set", "The list, as `sayan terminology list` names it."),
                string("version", "Its version, as shown there."),
                string("records", "What is looked up in it. Null if that cannot show its age."),
                integer("record_count", "How many of those have a code."),
                integer("unclassified_count", "How many have a code that is newer than the list."),
                decimal("unclassified_share", "Their share, from 0 to 1."),
            ),
        )

    def model(self, context: Context, lookups: Sequence[Lookup]) -> Model:
        versions = inline_rows(
            "lists",
            ("code_set", "version"),
            ((name, context.terminology[name].version) for name in self.code_sets),
        )
        counts = union_all(
            f"""
            select data_source, {literal(lookup.code_set)} as code_set,
                {literal(lookup.records)} as records, record_count, unclassified_count
            from ({lookup.counts}) as counted"""
            for lookup in lookups
        )
        return self.table.model(f"""
            select sources.data_source, lists.code_set, lists.version, records, record_count,
                unclassified_count,
                {rounded(quotient("unclassified_count", "record_count"))} as unclassified_share
            from (select distinct data_source from core.encounter) as sources
            cross join {versions}
            left join ({counts}) as counts
                on counts.data_source = sources.data_source and counts.code_set = lists.code_set""")

    def notices(self, context: Context, rows: Rows) -> Iterator[str]:
        gaps = rows(f"""
            select records, sum(unclassified_count), sum(record_count) from {self.table.name}
            group by records having sum(unclassified_count) > 0 order by records""")
        if gaps:
            shares = " and ".join(
                f"{int(missed):,} of {int(total):,} {records} ({missed / total:.1%})"
                for records, missed, total in gaps
            )
            yield (
                f"The lists of the mart {self.mart} are too old to classify {shares}."
                f" {self.table.name} has their versions."
            )
