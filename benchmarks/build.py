"""Times builds against the load floor: `python benchmarks/build.py [CASE ...]`.

The floor is a new Python process that loads the same Parquet files into a new DuckDB file, which is
the least that any tool must do. Ratios carry from one machine to another better than seconds.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import duckdb

from sayan.sql.quoting import literal

TABLES = ("eligibility", "medical_claim", "pharmacy_claim")
HEAVY_CLAIMS = 50_000
PADDING_PROVIDERS = 9_000_000
FIRST_PADDING_NPI = 3_000_000_000  # Real ones start with 1 or 2.
FLOOR = """
import duckdb, pathlib, sys
with duckdb.connect(sys.argv[2]) as db:
    db.execute("set enable_progress_bar = false")
    for file in pathlib.Path(sys.argv[1]).glob("*.parquet"):
        db.execute(f"create table {file.stem} as from read_parquet(?)", [str(file)])
"""
GENERATE = """
import pathlib, sys, sayan.tools.demo
sayan.tools.demo.write_demo(pathlib.Path(sys.argv[1]), int(sys.argv[2]))
"""
RUN_SQL = "import duckdb, sys; duckdb.execute('set enable_progress_bar = false;' + sys.argv[1])"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    file_megabytes: float = 0


def measure(*arguments: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # A check exits with 1 when a source is not ready, as the demo's are not.
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if "check" in arguments else (0,)):
        sys.exit(f"This failed: {arguments}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e9)


def run_sql(statement: str) -> None:
    """In another process, since a child's peak memory starts at its parent's."""
    measure("-c", RUN_SQL, statement)


class Bench:
    def __init__(self, claims: Path, code_sets: Path, scratch: Path, options: list[str]) -> None:
        self.claims, self.code_sets, self.scratch = claims, code_sets, scratch
        self.options = options

    def target(self) -> Path:
        (self.scratch / "target.duckdb").unlink(missing_ok=True)
        return self.scratch / "target.duckdb"

    def floor(self) -> Cost:
        return measure("-c", FLOOR, self.claims, self.target())

    def sayan(
        self,
        command: str = "build",
        folder: Path | None = None,
        *more: object,
        onto: Path | None = None,
    ) -> Cost:
        target = onto or self.target()
        options = ("--as-of", "2026-12-31", "--terminology", self.code_sets, "--target", target)
        cost = measure(
            "-m", "sayan", command, folder or self.claims, *options, *self.options, *more
        )
        return cost._replace(file_megabytes=target.stat().st_size / 1e6 if target.exists() else 0)

    def again(self, folder: Path, built: Path) -> Cost:
        """A build into a copy of an earlier one."""
        later = Path(shutil.copy(built, self.scratch / "later.duckdb"))
        # Else the build would wait for the copy to reach the disk.
        os.sync()
        return self.sayan("build", folder, onto=later)

    def variant(self, name: str, query: Callable[[str], str], suffix: str = "parquet") -> Path:
        """The claims, with each table put through a query on `claims`."""
        folder = self.scratch / name
        folder.mkdir()
        for table in TABLES:
            rows = f"with claims as (from {literal(self.claims / f'{table}.parquet')}) "
            run_sql(f"copy ({rows}{query(table)}) to {literal(folder / f'{table}.{suffix}')}")
        return folder


Pair = tuple[str, Callable[[], Cost], Callable[[], Cost]]
"""What a case is compared with, a run of that, and a run of the case."""


def build(bench: Bench) -> Pair:
    return "floors", bench.floor, bench.sayan


def check(bench: Bench) -> Pair:
    return "floors", bench.floor, lambda: bench.sayan("check")


def usage(bench: Bench) -> Pair:
    return "floors", bench.floor, lambda: measure("-m", "sayan", "--help")


def csv(bench: Bench) -> Pair:
    folder = bench.variant("csv", lambda _: "from claims", "csv")
    return "builds from Parquet", bench.sayan, lambda: bench.sayan("build", folder)


def refresh(bench: Bench) -> Pair:
    """A later day, on which one of ten payers' amounts have changed."""
    return _later_day(bench, "refresh", changes=True)


def unchanged(bench: Bench) -> Pair:
    """A later day, on which nothing has changed."""
    return _later_day(bench, "unchanged", changes=False)


def _later_day(bench: Bench, name: str, *, changes: bool) -> Pair:
    """The members are dealt into ten sources, each with files of its own."""
    folder = bench.scratch / name
    folder.mkdir()
    source = "'source_' || hash(person_id) % 10"
    for table in TABLES:
        claims = literal(bench.claims / f"{table}.parquet")
        run_sql(f"""
            copy (select * replace ({source} as data_source) from {claims})
            to {literal(folder / table)}
            (format parquet, partition_by data_source, write_partition_columns)""")
    built = bench.scratch / f"{name}.duckdb"
    bench.sayan("build", folder, "--as-of", "2026-12-15", onto=built)
    if changes:
        [file] = (folder / "medical_claim" / "data_source=source_0").iterdir()
        # An ordinary adjustment, which the gate passes. The column keeps its type.
        amount = "cast_to_type(paid_amount + (hash(claim_id) % 100 = 0)::integer, paid_amount)"
        run_sql(f"""
            create table lines as from read_parquet({literal(file)}, hive_partitioning = false);
            copy (select * replace ({amount} as paid_amount) from lines) to {literal(file)}""")
    return "full builds", lambda: bench.sayan("build", folder), lambda: bench.again(folder, built)


def monthly(bench: Bench) -> Pair:
    """A month later, every source has a month more of payments, which the gate compares."""

    def last_month(table: str) -> str:
        if table == "eligibility":
            return "from claims"
        return """
            from claims where claim_id not in (
                select claim_id from claims where claim_id is not null and paid_date >= (
                    select date_trunc('month', quantile_disc(paid_date, 0.98)) from claims))"""

    built = bench.scratch / "monthly.duckdb"
    bench.sayan("build", bench.variant("monthly", last_month), "--as-of", "2026-11-30", onto=built)
    return "first builds", bench.sayan, lambda: bench.again(bench.claims, built)


def heavy_member(bench: Bench) -> Pair:
    """50,000 of the claims become one member's."""
    moved = f"""
        select claims.* replace (
            coalesce(heavy.person_id, claims.person_id) as person_id,
            coalesce(heavy.member_id, claims.member_id) as member_id)
        from claims left join (
            from (select distinct claim_id from claims
                    order by hash(claim_id) limit {HEAVY_CLAIMS}),
                (select person_id, member_id from claims order by all limit 1)
        ) as heavy using (claim_id)"""
    folder = bench.variant("heavy", lambda t: moved if t == "medical_claim" else "from claims")
    plain = bench.variant("plain", lambda _: "from claims")
    return "plain builds", lambda: bench.sayan("build", plain), lambda: bench.sayan("build", folder)


def providers(bench: Bench) -> Pair:
    """The provider directory is padded to nine million rows."""
    sets = Path(shutil.copytree(bench.code_sets, bench.scratch / "sets"))
    [small] = sets.glob("provider.*")
    padded = bench.scratch / "provider.parquet"
    run_sql(f"""
        copy (
            with known as (from {literal(small)})
            from known union all
            select pattern.* replace (cast({FIRST_PADDING_NPI} + range as varchar) as npi)
            from (from known limit 1) as pattern, range({PADDING_PROVIDERS})
        ) to {literal(padded)}""")
    small.unlink()
    padded.rename(sets / padded.name)
    return "plain builds", bench.sayan, lambda: bench.sayan("build", None, "--terminology", sets)


CASES = {
    case.__name__: case
    for case in (build, check, usage, csv, refresh, unchanged, monthly, heavy_member, providers)
}


def generated(members: int, scratch: Path) -> tuple[Path, Path]:
    demo, claims = scratch / "demo", scratch / "claims"
    measure("-c", GENERATE, demo, members)
    claims.mkdir()
    (demo / "eligibility.parquet").rename(claims / "eligibility.parquet")
    # One file a table, of the claims that stand, so that the floor loads what a build does.
    for table in ("medical_claim", "pharmacy_claim"):
        run_sql(f"""
            copy (
                with sent as not materialized (from {literal(demo / table / "*.parquet")})
                select * exclude (x_replaces_claim_id, x_claim_status) from sent
                anti join sent as later on later.x_replaces_claim_id = sent.claim_id
                where x_claim_status <> 'VOID' order by claim_id, claim_line_number
            ) to {literal(claims / f"{table}.parquet")}""")
    return claims, demo / "terminology"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to sayan.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--members", type=int, default=1000, help="the size of the demo's plan")
    parser.add_argument("--input", nargs=2, type=Path, metavar=("CLAIMS", "CODE_SETS"))
    parser.add_argument("--runs", type=int, default=3)
    arguments, options = parser.parse_known_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        claims, code_sets = arguments.input or generated(arguments.members, scratch)
        bench = Bench(claims, code_sets, scratch, options)
        lines = duckdb.sql(f"select count(*) from {literal(claims / 'medical_claim.parquet')}")
        print(f"{lines.fetchall()[0][0]:,} medical lines; the median of {arguments.runs} runs")
        for name in arguments.cases or CASES:
            unit, run_base, run_case = CASES[name](bench)
            runs = [(run_base(), run_case()) for _ in range(arguments.runs)]
            seconds = statistics.median(case.seconds for _, case in runs)
            ratio = statistics.median(case.seconds / base.seconds for base, case in runs)
            peak = max(case.gigabytes for _, case in runs)
            size = max(case.file_megabytes for _, case in runs)
            figures = f"{seconds:7.2f} s {peak:5.2f} GB, file {size:4.0f} MB {ratio:6.2f} {unit}"
            print(f"{name:13}{figures}", flush=True)


if __name__ == "__main__":
    main()
