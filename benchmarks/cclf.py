"""Times the loading of made-up CCLF deliveries: `python benchmarks/cclf.py LINES`.

LINES counts claim lines: 35% revenue lines, 50% physician lines and 15% fills. Headers, diagnoses
and people come on top. A tenth of the claims are cancelled. What is timed is all that the connector
does in a build, from the files to the Input Layer's tables as Parquet.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from sayan.connectors import Workspace
from sayan.connectors.cclf import CclfConnector
from sayan.connectors.cclf.layout import LAYOUTS
from sayan.engines import local
from sayan.run.feeds.connector_run import in_contract
from sayan.sql.quoting import literal

LINES_PER_BATCH = 20
CANCEL_EVERY = 10

MONTHS = 3
LINES_PER_PERSON = 100


def template(number: str, **values: str) -> str:
    """A record for `str.format`, in which a value such as `{claim}` is filled in later."""
    layout, text, position = LAYOUTS[number], "", 1
    for field in layout.fields:
        width, value = field.end - field.start + 1, values.get(field.name, "")
        cell = f"{value[:-1]}:<{width}}}" if value.startswith("{") else value.ljust(width)
        text, position = text + " " * (field.start - position) + cell, field.end + 1
    return text + " " * (layout.lengths[-1] + 1 - position) + "\n"


DATES = ("clm_from_dt", "clm_thru_dt", "clm_line_from_dt", "clm_line_thru_dt", "clm_efctv_dt")
FIELDS = {
    **dict.fromkeys(DATES, "{day}"),
    **dict.fromkeys(("clm_cntl_num", "clm_line_rx_srvc_rfrnc_num"), "{related}"),
    **dict.fromkeys(("clm_line_num", "clm_val_sqnc_num"), "{line}"),
    **dict.fromkeys(("clm_line_cvrd_pd_amt", "clm_line_bene_pmt_amt"), "25.50"),
    **dict.fromkeys(("fac_prvdr_npi_num", "rndrg_prvdr_npi_num"), "9999900006"),
    **dict.fromkeys(("prncpl_dgns_cd", "clm_dgns_1_cd", "clm_dgns_2_cd"), "I10"),
    "cur_clm_uniq_id": "{claim}",
    "bene_mbi_id": "{mbi}",
    "clm_adjsmt_type_cd": "{kind}",
    "clm_blg_prvdr_oscar_num": "{related}",
    "clm_dgns_cd": "{diagnosis}",
    "clm_pmt_amt": "178.50",
    "clm_prcsg_ind_cd": "A",
    "clm_line_hcpcs_cd": "G0463",
    "clm_line_prod_rev_ctr_cd": "0510",
    "clm_line_srvc_unit_qty": "1.0000",
    "bene_dob": "1950-01-02",
}
# Twenty lines: the file, and how many records each of its claims has.
CLAIMS = [{"1": 1, "2": 7, "4": 5}, *[{"5": 2}] * 5, *[{"7": 1}] * 3]


def write_delivery(folder: Path, month: int, lines: int, people: list[str]) -> None:
    records: dict[str, list[str]] = {number: [] for number in LAYOUTS}
    templates = {number: template(number, **FIELDS) for number in LAYOUTS}
    for batch in range(lines // LINES_PER_BATCH):
        is_cancellation = (batch + 1) % CANCEL_EVERY == 0
        about = batch - is_cancellation
        for place, files in enumerate(CLAIMS):
            claim = {
                "claim": f"{month}{batch:011}{place}",
                "related": f"{month}{about:010}{place}",
                "mbi": people[about % len(people)],
                "kind": int(is_cancellation),
                "day": f"2025-{month:02}-{about % 27 + 1:02}",
            }
            for number, count in files.items():
                records[number] += (
                    templates[number].format(line=n, diagnosis=f"E11{n}", **claim)
                    for n in range(1, count + 1)
                )
    records["8"] = [templates["8"].format(mbi=mbi) for mbi in people]
    name = f"P.A9999.ACO.ZC{{}}Y25.D25{month + 1:02}12.T1000000"
    for number, texts in records.items():
        with (folder / name.format(number)).open("w") as file:
            file.writelines(texts)
    summary = (f"CCLF{n}|File|{len(records[n])}|{LAYOUTS[n].lengths[-1]}\n" for n in LAYOUTS)
    (folder / name.format(0)).write_text("".join(summary))


def generate(folder: Path, lines: int) -> None:
    people = [f"1S{number:09}" for number in range(max(1, lines // LINES_PER_PERSON))]
    for month in range(1, MONTHS + 1):
        write_delivery(folder, month, -(-lines // MONTHS), people)
    rows = (f"{mbi},2025-{month:02}-01\n" for mbi in people for month in range(1, MONTHS + 1))
    (folder / "roster.csv").write_text("current_bene_mbi_id,bene_member_month\n" + "".join(rows))


def load(folder: Path) -> None:
    started, cpu_started = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as name, local.connect(Path(name, "spill")) as db:
        workspace = Workspace(db, Path(name), folder, date(2025, 6, 15), "x_")
        extract = CclfConnector(path=".", roster="roster.csv").extract(workspace)
        for table, query in extract.tables.items():
            typed = in_contract(db, table, query)
            file = literal(Path(name, f"{table}.parquet"))
            [(rows,)] = db.execute(f"copy ({typed}) to {file} (format parquet)").fetchall()
            print(f"{table}: {rows:,} rows")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    print(f"{seconds:.1f} s, {cpu:.1f} CPU s, peak memory {peak / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int)
    parser.add_argument("--write-to", type=Path, help="only write the deliveries, to this folder")
    arguments = parser.parse_args()
    if arguments.write_to:
        arguments.write_to.mkdir(parents=True, exist_ok=True)
        generate(arguments.write_to, arguments.lines)
        return
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, str(arguments.lines), "--write-to", folder]
        subprocess.run(command, check=True)
        load(Path(folder))


if __name__ == "__main__":
    main()
