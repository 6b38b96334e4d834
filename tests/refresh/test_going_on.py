"""How a load goes on past a file that it cannot use."""

import sayan
from sayan.engines import Engine
from sayan.inputs.destination import Destination

SETTINGS = "fill_missing: true\nvars: {data_quality_enabled: false}\n"
MEMBERS = """person_id,member_id,payer,plan,enrollment_start_date,data_source
A1,A1,Acme,gold,2024-01-01,acme
B1,B1,Blue,gold,2024-01-01,blue
"""
CLAIMS = "claim_id,claim_line_number,claim_type,person_id,data_source\n"


def test_a_changing_file_holds_its_source_and_other_tables_are_read_once(tmp_path, monkeypatch):
    (tmp_path / "sayan.yml").write_text(SETTINGS)
    (tmp_path / "eligibility.csv").write_text(MEMBERS)
    (tmp_path / "medical_claim").mkdir()
    (tmp_path / "medical_claim/acme.csv").write_text(f"{CLAIMS}C1,1,professional,A1,acme\n")
    (growing := tmp_path / "medical_claim/blue.csv").write_text(
        f"{CLAIMS}C2,1,professional,B1,blue\n"
    )
    read, read_files, load = [], Destination.read_files, Engine.load

    def noting(self, files):
        read.extend(file.name for file in files)
        return read_files(self, files)

    def while_it_grows(self, name, *arguments, **options):
        if "medical_claim" in name:
            growing.write_text(f"{CLAIMS}C2,1,professional,B1,blue\nC3,1,prof")
        return load(self, name, *arguments, **options)

    monkeypatch.setattr(Destination, "read_files", noting)
    monkeypatch.setattr(Engine, "load", while_it_grows)
    result = sayan.build(tmp_path, as_of="2025-01-15")

    acme, blue = result.decisions
    assert (acme.decision, blue.decision) == ("promoted", "held")
    assert "blue.csv: changed while it was being read" in blue.reasons[0]
    assert result.tables["core.medical_claim"] == 1
    assert read.count("eligibility.csv") == 1

    opened = sayan.open(tmp_path)
    assert "blue.csv" not in opened.decisions[1].reasons[0]
    assert opened.filled_columns == result.filled_columns != {}
