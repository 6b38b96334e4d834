"""Applies a table's rules to the rows that were read, and stores those that stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from sayan.contract import CLAIM_TABLES, Type
from sayan.engines import Engine
from sayan.errors import ConfigError, InputError, QueryError
from sayan.inputs.deliveries import chains, netting, newest
from sayan.inputs.deliveries.facts import facts, summed_columns, value
from sayan.inputs.deliveries.order import Deliveries
from sayan.inputs.deliveries.rule import Combine, Reason, Rule, SetAside, amounts_of
from sayan.inputs.deliveries.sifting import Sieve
from sayan.inputs.feed import Feed
from sayan.inputs.files import FILE_COLUMN, FILE_NUMBER
from sayan.inputs.table import InputTable
from sayan.sql.expressions import among, flag, listed, union_all
from sayan.sql.model import ROW, Model, UserQuery, rename_relations
from sayan.sql.quoting import identifier

SetAsideByFile = dict[tuple[int | None, str | None], list[SetAside]]
"""By the number of a file, and a source."""

_UNREADABLE = {
    "version": "that is not a number, a letter, a number after letters, or a date as YYYY-MM-DD",
    "month_of": "that is not a date or a month, as YYYY-MM-DD or YYYYMM",
    "net": "that is not a number",
}


@dataclass(frozen=True)
class Combiner:
    rules: Sequence[Rule]
    project: Path
    versions: str
    """Where to keep the versions of claims, for `sayan explain claim`."""

    @property
    def basis(self) -> str:
        """Changes with whatever could make other rows stand."""
        return repr([vars(rule) | {"where": None} for rule in self.rules])

    def combine(
        self, engine: Engine, table: InputTable, feeds: Mapping[int | None, Feed], batch: str
    ) -> SetAsideByFile:
        """Stores `batch`, and gives what was set aside."""
        deliveries = Deliveries(engine, table, feeds, self.project)
        sieves, sums = [], []
        for place, rule in enumerate(self.rules):
            sources = self._sources_under(rule, deliveries)
            if sources and not rule.keeps_every_row:
                _require_names(rule, deliveries, sources)
                sieves.append(sieve := _sieve(engine, table, rule, deliveries, sources, place))
                sums += _sift(sieve, table, rule)
        gone = union_all(
            f"select {ROW}, {FILE_NUMBER}, data_source, reason, paid from {sieve.rows}"
            " where reason is not null"
            for sieve in sieves
        )
        standing = _standing(table, gone, sums, is_netted=any(rule.net for rule in self.rules))
        engine.load(batch, UserQuery(rename_relations(standing, engine.quoted)))
        if sieves and table.name in CLAIM_TABLES:
            query = union_all(_versions(sieve, deliveries) for sieve in sieves)
            engine.create(Model(self.versions, "a version of a claim, as one file has it", query))
        set_aside = _counted(engine, gone) if sieves else {}
        for sieve in sieves:
            sieve.close()
        return set_aside

    def _sources_under(self, rule: Rule, deliveries: Deliveries) -> set[str | None]:
        read = {part.source for part in deliveries.parts}
        if rule.data_source is not None:
            return read & {rule.data_source}
        return read - {each.data_source for each in self.rules if each.data_source is not None}


def _require_names(rule: Rule, deliveries: Deliveries, sources: set[str | None]) -> None:
    versions_decide = rule.combine is Combine.BY_KEY and rule.version and not rule.net
    if rule.combine is Combine.APPEND or versions_decide:
        return
    for part in deliveries.parts:
        if part.is_nameless and part.source in sources:
            raise InputError(
                f"{part.feed.origin}: rows of source {part.source!r} have neither a file_date nor"
                f" a file_name, so `combine: {rule.combine}` cannot tell their deliveries apart."
                " Select the delivery's date as file_date, or `_file as file_name`."
            )


def _sieve(
    engine: Engine,
    table: InputTable,
    rule: Rule,
    deliveries: Deliveries,
    sources: set[str | None],
    place: int,
) -> Sieve:
    values = facts(table, rule) | {"label": deliveries.label}
    if rule.replaces:
        values["person"] = value(table, "person_id", Type.STRING)
    query = f"""
        select {listed([ROW, FILE_NUMBER, *(name for name in values if name != "label")], "own")},
            parts.part, parts.delivery, own.record as family, cast(null as varchar) as reason
        from (
            select {ROW}, {FILE_NUMBER}, {listed(f"{sql} as {n}" for n, sql in values.items())}
            from ({table.rows}) as {identifier(table.name)} where {among(table.source, sources)}
        ) as own
        join ({deliveries.query}) as parts on parts.label = own.label"""
    try:
        sieve = Sieve(engine, deliveries, f"work.sifted__{table.name}__{place}", query)
    except QueryError as error:
        if not rule.void:
            raise
        raise ConfigError(f"{rule.where}, void cannot be run: {error}") from None
    found = sieve.ask(f"""
        select part, unreadable, count(*) from {sieve.rows} where unreadable is not null
        group by part, unreadable order by 1, 2 limit 1""")
    for part, setting, count in found:
        column = "an amount or a quantity" if setting == "net" else getattr(rule, setting)
        raise deliveries.error(
            [part],
            f"has a value in {column} {_UNREADABLE[setting]}, on {count:,} of its rows, so"
            f" `{setting}` cannot use it. Correct the file, or convert the column in a model.",
        )
    return sieve


def _sift(sieve: Sieve, table: InputTable, rule: Rule) -> list[str]:
    """Gives the table of netted sums, if there is one."""
    amounts = [name for name in amounts_of(table.contract) if name in table.columns]
    if rule.combine is Combine.NEWEST:
        newest.keep_newest_delivery(sieve)
    if rule.combine is Combine.BY_MONTH:
        newest.keep_newest_months(sieve)
    if rule.net:
        # A reversal in a later delivery adds to the earlier rows, and does not take their place.
        if rule.combine is Combine.BY_KEY:
            netting.keep_each_transaction_once(sieve, amounts)
    else:
        if rule.version:
            newest.keep_highest_versions(sieve)
        if rule.combine is Combine.BY_KEY:
            newest.keep_newest_records(sieve)
        if rule.combine is not Combine.APPEND:
            newest.refuse_rival_parts(sieve)
    if rule.replaces:
        chains.keep_last_of_chains(sieve)
    if rule.net:
        return [netting.net_lines(sieve, amounts, summed_columns(table))]
    if rule.void:
        sieve.set_aside({Reason.VOID: "is_void = 1"}, f"select * from {sieve.rows}")
    return []


def _standing(table: InputTable, gone: str, sums: Sequence[str], *, is_netted: bool) -> str:
    values = {
        name: f"own.{identifier(name)}" for name in (*table.columns, FILE_COLUMN, FILE_NUMBER)
    }
    for name in summed_columns(table) if is_netted else ():
        kind = table.columns[name]
        # A sum may not fit these. All of a table's batches widen them, so that they agree.
        if kind.upper().startswith(("FLOAT", "REAL", "DECIMAL", "TINYINT", "SMALLINT")):
            wanted = Type.INTEGER if kind.upper().endswith("INT") else Type.DECIMAL
            values[name], kind = value(table, name, wanted), wanted.sql
        if sums:
            values[name] = f"coalesce(cast(sums.net_{name} as {kind}), {values[name]})"
    selected = listed(f"{sql} as {identifier(name)}" for name, sql in values.items())
    query = f"select {selected} from ({table.rows}) as own"
    if sums:
        every_sum = union_all(f"select * from {each}" for each in sums)
        query += f" left join ({every_sum}) as sums on sums.{ROW} = own.{ROW}"
    if gone:
        query += f"""
            left join (select {ROW} from ({gone}) as set_aside) as gone on gone.{ROW} = own.{ROW}
            where gone.{ROW} is null"""
    return query


def _versions(sieve: Sieve, deliveries: Deliveries) -> str:
    """Of the claims that have more to tell than the rows that stand."""
    version = "data_source, family, record, version, version_text, version_number, part, reason"
    return f"""
        select data_source, family, record as claim_id, version, replaces, file, delivered,
            reason as set_aside_because, row_count, paid_amount,
            version_text, version_number, delivery
        from (
            select {version}, min(replaces) as replaces, count(*) as row_count,
                cast(sum(paid) as {Type.DECIMAL.sql}) as paid_amount,
                max(max({flag("reason is not null or replaces is not null")}))
                    over (partition by data_source, family) as has_history
            from {sieve.rows} where record is not null group by {version}
        ) as versions
        join (
            select distinct part, delivery, file, delivered from ({deliveries.query}) as labels
        ) as parts on parts.part = versions.part
        where has_history = 1"""


def _counted(engine: Engine, gone: str) -> SetAsideByFile:
    found: SetAsideByFile = {}
    for number, source, text, rows, paid in engine.rows(f"""
        select {FILE_NUMBER}, data_source, reason, count(*), sum(paid) from ({gone}) as gone
        group by 1, 2, 3 order by 3"""):
        amount = Decimal(0 if text == Reason.NETTED else paid)
        found.setdefault((number, source), []).append(SetAside(Reason(text), rows, amount))
    return found
