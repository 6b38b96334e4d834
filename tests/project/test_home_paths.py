"""A path may start with `~`, whether or not that is a home folder."""

from sayan.opening import open_project
from sayan.project import Options
from sayan.project.sources import matching_files


def test_the_project_and_its_code_sets_may_lie_in_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "plan").mkdir()
    project = open_project("~/plan", Options(terminology="~/codes"))
    assert (project.folder, project.terminology_folder) == (tmp_path / "plan", tmp_path / "codes")


def test_a_name_that_is_nobodys_home_is_a_plain_name(tmp_path):
    (file := tmp_path / "~old files" / "claims.csv").parent.mkdir()
    file.write_text("id\n")
    assert matching_files(tmp_path, "~old files/*.csv") == [file]
    assert open_project(tmp_path, Options()).path("~old files") == file.parent
