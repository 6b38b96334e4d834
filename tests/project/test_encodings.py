import codecs
import os

from tests.project.projects import build_project


def test_text_arrives_as_it_was_written(tmp_path):
    settings = "fill_missing: true\nsources: {people: {path: data/людї.csv, encoding: cp1250}}"
    built = build_project(
        tmp_path,
        {
            "sayan.yml": codecs.BOM_UTF8 + settings.encode(),
            "data/людї.csv": "id,name\nP1,Łucja\n".encode("cp1250"),
            "models/bands.sql": "select first_name, '≥65' as band from core.patient",
            os.fsdecode(b"caf\xe9.csv"): "unused\n",
        },
    )
    assert built.rows("marts.bands", "first_name, band") == [("Łucja", "≥65")]
    assert any("caf?.csv was not used" in notice for notice in built.result.notices)
