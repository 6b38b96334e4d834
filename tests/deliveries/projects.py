"""Projects whose claims arrive as several files."""

import csv

import yaml

import sayan
from sayan.engines import Target
from tests.support.builds import RUN_DATE, Built

CLAIM_COLUMNS = ("claim_id", "claim_line_number", "paid_amount", "data_source")


def claim(claim_id, paid, n=1, **columns):
    return {
        "claim_id": claim_id,
        "claim_line_number": n,
        "paid_amount": paid,
        "person_id": "P1",
        "claim_type": "professional",
        "claim_start_date": "2024-01-10",
        "claim_end_date": "2024-01-10",
        "paid_date": None,
        "x_seq": None,
        "x_original": None,
        "x_status": None,
        **columns,
    }


def write_files(folder, files, **usual):
    """`files` has rows by path. Each gets the `usual` columns too."""
    for name, rows in files.items():
        rows = [usual | row for row in rows]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows(rows)


def write_settings(folder, deliveries, **others):
    entries = [{"table": "medical_claim", **entry} for entry in deliveries]
    settings = {"fill_missing": True, "gate": "off", "deliveries": entries, **others}
    (folder / "sayan.yml").write_text(yaml.safe_dump(settings))


def build_project(folder, target):
    variables = {"data_quality_enabled": False}
    return Built(Target(target), sayan.build(folder, target=target, as_of=RUN_DATE, vars=variables))
