"""A text file that stops in the middle of its last line, which still parses."""

import pytest

from tests.refresh.deliveries import NO_TESTS, decisions

pytestmark = pytest.mark.slow

HEADER = "claim_id,claim_line_number,data_source,paid_amount\n"
SETTINGS = """
sources:
  claims: {path: "raw/*.csv", types: {claim_line_number: integer, paid_amount: decimal}}
"""
MODEL = """
select claim_id, claim_line_number, data_source, paid_amount, _file as file_name from raw.claims
"""


def text(source, claims):
    return HEADER + "".join(f"{source}{n},1,{source},125\n" for n in range(claims))


def test_straight_from_files_and_through_a_model(new_project):
    project = new_project(SETTINGS)
    for folder in ("raw", "models", "pharmacy_claim"):
        (project.folder / folder).mkdir()
    (project.folder / "models/medical_claim.sql").write_text(MODEL)

    def build(claims, cut):
        folders = {"pharmacy_claim": ("direct", "whole", "habit"), "raw": ("modelled", "beside")}
        for folder, sources in folders.items():
            for source in sources:
                whole = text(source, claims)
                written = whole[:-2] if source in cut else whole
                (project.folder / folder / f"{source}.csv").write_text(written)
        return project.build(vars=NO_TESTS, fill_missing=True)

    assert build(2, cut=["habit"]).held == []
    result = build(3, cut=["habit", "direct", "modelled"])
    assert decisions(result) == {
        "beside": "promoted",
        "direct": "held",
        "habit": "promoted",
        "modelled": "held",
        "whole": "promoted",
    }
    assert all("half copied" in d.reasons[0] for d in result.decisions if d.decision == "held")
    assert project.query(
        "select data_source, count(*) from core.pharmacy_claim group by 1 order by 1"
    ) == [("direct", 2), ("habit", 3), ("whole", 3)]
    assert project.build(vars=NO_TESTS, fill_missing=True).held == ["direct", "modelled"]
