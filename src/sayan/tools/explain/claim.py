"""`sayan explain claim`: what became of each line of a claim, read back from the target."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from sayan.contract import CLAIM_TABLES
from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.files import FILE_COLUMN
from sayan.sql.expressions import among
from sayan.sql.quoting import identifier, literal
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.portions import Portion
from sayan.store.state import latest_input, read_store
from sayan.tools.explain.claim_category import Categorization, categorize
from sayan.tools.explain.claim_encounter import Encounter, explain_encounter
from sayan.tools.explain.claim_month import MemberMonth, member_month, month_columns
from sayan.tools.explain.claim_versions import Version, claim_versions
from sayan.tools.explain.lookup import Fields, require_source, select
from sayan.transform.claims.lines import LEFT_OUT_OF_CORE
from sayan.transform.core.reasons import STAY_CLAIMS
from sayan.transform.normalize.rows import promoted
from sayan.transform.quality import outcomes
from sayan.transform.quality.checked import checked_columns

_NO_REASONS = (
    "The last build stored no reasons, so this does not say how a stay's claims are linked, why a"
    " line has no member month, or whether it is in core.cost. The next `sayan build` stores them."
)


@dataclass(frozen=True)
class FailedTest:
    test_name: str
    severity: int
    description: str
    claim_line_number: int | None
    """None for a test of the claim as a whole."""


@dataclass(frozen=True)
class Line:
    claim_line_number: int | None
    paid_amount: Decimal | None
    files: list[str]
    """What Sayan read it from. Several only if the line's key is repeated."""
    file_name: str | None
    """The input's own column."""
    left_out_because: str | None = None
    category: Categorization | None = None
    encounter_id: str | None = None
    member_month: MemberMonth | None = None


@dataclass(frozen=True)
class Claim:
    claim_id: str
    data_source: str | None
    table: str
    input_run_id: int
    """The run that loaded these lines."""
    promoted: bool
    notes: list[str]
    lines: list[Line]
    encounters: list[Encounter]
    failed_tests: list[FailedTest]
    versions: list[Version]
    """Oldest first, with the claims that it replaces or that replace it. Empty if it came once."""


def explain_claim(engine: Engine, claim_id: str, source: str | None = None) -> list[Claim]:
    """One explanation for each source and table that has a claim with this id."""
    require_build(engine, history.RUNS.name)
    search = _Search(engine, claim_id)
    known = {v.data_source for v in engine.read(history.VOLUMES) if v.data_source is not None}
    # A source whose every row was set aside has no volume.
    known |= {p.data_source for p in search.store.portions if p.data_source is not None}
    if source is not None and source not in known:
        raise ConfigError(
            f"No run has had a source {source!r}.{did_you_mean(source, known)} They had:"
            f" {', '.join(sorted(known))}."
        )
    found = [claim for table in CLAIM_TABLES for claim in search.claims(table)]
    if not found:
        raise ConfigError(
            "No medical or pharmacy claim has that claim_id, in Core or in the latest input. Give"
            " it exactly as the input spells it, with its case and any leading zeros."
        )
    require_source(source, (claim.data_source for claim in found), "claim")
    return [claim for claim in found if source in (None, claim.data_source)]


class _Search:
    def __init__(self, engine: Engine, claim_id: str) -> None:
        self.engine, self.claim_id = engine, claim_id
        self.store = read_store(engine)
        self.load, self.current = self.store.latest_load, self.store.snapshots.current

    def claims(self, table: str) -> Iterator[Claim]:
        behind_core = self._input(table, promoted(table)) if self._is_built(table) else {}
        latest = self._latest_input(table)
        in_core = self.store.promoted_portions() if self._is_built(table) else []
        of_promoted = self._versions(table, in_core)
        of_latest = self._versions(table, self.store.latest_portions(table))
        # A claim that is void or replaced has versions, but no lines.
        behind_core = {source: [] for source in of_promoted} | behind_core
        latest = {source: [] for source in of_latest} | latest
        for source in sorted(behind_core | latest, key=lambda name: name or ""):
            notes = [] if self.current.get(source) == self.load else self._waiting(source)
            if source in behind_core:
                lines = list(self._lines(table, source, behind_core[source]))
                if not self.engine.find(STAY_CLAIMS):
                    notes.append(_NO_REASONS)
            else:
                lines = [_line(row, "its input is not promoted") for row in latest[source]]
            if not self.engine.find(outcomes.TESTS):
                notes.append(f"The logical tests did not run in run {self.load}.")
            elif source in behind_core and self.current[source] != self.load:
                notes.append(
                    f"Tests describe the input of run {self.load}, which"
                    f" {'also has' if source in latest else 'does not have'} this claim."
                )
            encounters = dict.fromkeys(line.encounter_id for line in lines if line.encounter_id)
            yield Claim(
                claim_id=self.claim_id,
                data_source=source,
                table=table,
                input_run_id=self.current[source] if source in behind_core else self.load,
                promoted=source in behind_core,
                notes=notes,
                lines=sorted(lines, key=lambda line: line.claim_line_number or 0),
                encounters=[explain_encounter(self.engine, each) for each in sorted(encounters)],
                failed_tests=sorted(
                    self._failures(table, source), key=lambda t: (t.severity, t.test_name)
                ),
                versions=(of_promoted if source in behind_core else of_latest).get(source, []),
            )

    def _versions(self, table: str, portions: list[Portion]) -> dict[str | None, list[Version]]:
        own = [each for each in portions if each.input_table_name == table and each.has_rows]
        return claim_versions(self.engine, self.claim_id, own)

    def _is_built(self, table: str) -> bool:
        return bool(self.engine.find(promoted(table)))

    def _where(self, source: str | None) -> str:
        return f"claim_id = {literal(self.claim_id)} and {among('data_source', [source])}"

    def _latest_input(self, table: str) -> dict[str | None, list[Fields]]:
        if (stored := latest_input(self.engine, self.store, table)) is None:
            return {}
        columns = checked_columns(stored.contract, stored.columns)
        return self._input(table, f"(select {columns}, {FILE_COLUMN} from ({stored.rows}) as rec)")

    def _input(self, table: str, relation: str) -> dict[str | None, list[Fields]]:
        reasons = LEFT_OUT_OF_CORE if table == "medical_claim" else {}
        cases = " ".join(f"when {test} then {literal(text)}" for text, test in reasons.items())
        left_out = f"case {cases} end" if cases else "cast(null as varchar)"
        rows: dict[str | None, list[Fields]] = {}
        for row in select(
            self.engine,
            f"""select data_source, claim_line_number, paid_amount, file_name, {FILE_COLUMN},
                {left_out} as left_out
            from {relation} as line where claim_id = {literal(self.claim_id)}""",
        ):
            rows.setdefault(row["data_source"], []).append(row)
        return rows

    def _waiting(self, source: str | None) -> list[str]:
        """Why Core does not show the source's latest input."""
        where = f"run_id >= {self.load} and {among('data_source', [source])}"
        if decisions := self.engine.read(history.PROMOTIONS, where):
            last = max(decisions, key=lambda decision: decision.run_id)
            reasons = "".join(f" {reason}" for reason in (last.reasons or "").splitlines())
            return [
                f"The source was {last.decision.replace('_', ' ')} in run {last.run_id}.{reasons}"
            ]
        return [f"Run {self.load} loaded input, but promoted none of this source."]

    def _lines(self, table: str, source: str | None, supplied: list[Fields]) -> Iterator[Line]:
        yield from (_line(row, row["left_out"]) for row in supplied if row["left_out"])
        is_medical = table == "medical_claim"
        query = f"select line.*, {month_columns(table)} from core.{table} as line"
        for row in select(self.engine, f"{query} where {self._where(source)}"):
            number = row["claim_line_number"]
            files = {r[FILE_COLUMN] for r in supplied if r["claim_line_number"] == number}
            yield Line(
                claim_line_number=number,
                paid_amount=row["paid_amount"],
                files=sorted(files),
                file_name=row["file_name"],
                category=categorize(self.engine, row) if is_medical else None,
                encounter_id=row.get("encounter_id"),
                member_month=member_month(self.engine, row),
            )

    def _failures(self, table: str, source: str | None) -> Iterator[FailedTest]:
        if not self.engine.find(outcomes.TESTS):
            return
        of_claims = f"input_table_name = '{table}' and key_columns like 'claim_id,%'"
        by_flag_table: dict[str, list[Fields]] = {}
        for test in select(self.engine, f"select * from {outcomes.TESTS} where {of_claims}"):
            by_flag_table.setdefault(test["flag_table_name"], []).append(test)
        for name, tests in by_flag_table.items():
            # By number, since an engine may cut a long name short.
            flags = (
                f"{identifier(test['flag_column_name'])} as flag_{n}"
                for n, test in enumerate(tests)
            )
            rows = select(
                self.engine,
                f"select distinct {tests[0]['key_columns']}, {', '.join(flags)}"
                f" from data_quality.{name} where {self._where(source)}",
            )
            for row in sorted(rows, key=lambda row: row.get("claim_line_number") or 0):
                yield from (
                    FailedTest(
                        test_name=test["test_name"],
                        severity=test["severity"],
                        description=test["description"],
                        claim_line_number=row.get("claim_line_number"),
                    )
                    for n, test in enumerate(tests)
                    if row[f"flag_{n}"] == 1
                )


def _line(row: Fields, left_out_because: str) -> Line:
    return Line(
        claim_line_number=row["claim_line_number"],
        paid_amount=row["paid_amount"],
        files=[row[FILE_COLUMN]],
        file_name=row["file_name"],
        left_out_because=left_out_because,
    )
