"""Downloads, from a server on the loopback interface and from a folder."""

import gzip
import json
import os
import pty
import socket
import subprocess
import sys
from datetime import date

import pytest

from sayan.errors import ConfigError, TerminologyError
from sayan.terminology import CODE_SETS, Origin, Release, cache, find_terminology, folder, mirrors
from sayan.terminology.assets import asset_path, large_sets
from sayan.terminology.download import Status
from tests.support.code_sets import USUAL_SETS
from tests.support.rows import professional
from tests.terminology.downloading import CVX, ONE_VACCINE, cached, download
from tests.terminology.reading import rows

NITOS = "hcpcs_code,modality\n123,CT\n"


pytestmark = pytest.mark.usefixtures("own_cache")

READABLE = {
    "gzip": (ONE_VACCINE, {}, "First"),
    "marked as gzip": (ONE_VACCINE, {"Content-Encoding": "gzip"}, "First"),
    "unpacked on the way": (ONE_VACCINE.encode(), {}, "First"),
    "byte-order mark": ("\ufeff" + ONE_VACCINE, {}, "First"),
    "extra and reordered": ("new,long_description,CVX\nx,First,03\n", {}, "First"),
    "quoted line break": (CVX + '03,a,"One\n""two""",,,\n', {}, 'One\n"two"'),
    "quoted backslash N": (CVX + '03,a,"\\N",,,\n', {}, "\\N"),
    "row repeated exactly": (CVX + "03,a,First,,,\n" * 2, {}, "First"),
    "bare empty field": (CVX + "03,a,,,,\n", {}, None),
}


@pytest.mark.parametrize(("content", "headers", "text"), READABLE.values(), ids=READABLE)
def test_readable_assets(server, content, headers, text):
    server.offer(content, headers=headers)
    outcome = download(server.url)
    assert (outcome.status, outcome.rows, outcome.note) == (Status.DOWNLOADED, 1, None)
    assert cached() == {"03": (text,)}


def test_renamed_columns_are_read_by_position_with_a_warning(server):
    server.offer(ONE_VACCINE.replace("long_description", "long_name"))
    assert "read by position" in download(server.url).note
    assert cached() == {"03": ("First",)}


WHOLE = gzip.compress(ONE_VACCINE.encode())
UNUSABLE = {
    "403": (b"", {"status": 403}, "status 403"),
    "404": (b"", {"status": 404}, "status 404"),
    "truncated gzip": (WHOLE[:-20], {}, "ended before"),
    "gzip without its end": (WHOLE[:-4], {}, "ended before"),
    "dropped connection": (WHOLE, {"headers": {"Content-Length": 999}}, "broke off"),
    "missing column": ("cvx,status\n04,x\n", {}, "no column long_description"),
    "renamed and moved": ("cvx,status,a,b,c,d\n04,,,,,\n", {}, "no column long_description"),
    "no header": ("04,a,b,c,d,e\n05,a,b,c,d,e\n", {}, "no column cvx"),
    "repeated key": (CVX + "04,,One,,,\n04,,Other,,,\n", {}, "more than one row"),
    "sign-in page": (b"<html>Sign in</html>", {}, "no column cvx"),
    "header only": (CVX, {}, "has no rows"),
}


@pytest.mark.parametrize(("content", "how", "message"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_asset_leaves_the_cache_as_it_was(server, content, how, message):
    server.offer(ONE_VACCINE)
    download(server.url)
    server.offer(content, **how)
    outcome = download(server.url.replace("//", "//me:secret@") + "?sig=secret")
    assert outcome.status is not Status.DOWNLOADED
    assert message in outcome.note
    assert f"{server.url}/tuva-core/1.0.0/terminology/terminology__cvx.csv.gz" in outcome.note
    assert "secret" not in outcome.note
    assert cached() == {"03": ("First",)}
    assert [file.name for file in Release().folder.iterdir()] == ["cvx.parquet"]


def test_a_header_alone_is_an_absent_set(server):
    server.offer(CVX)
    assert download(server.url).status is Status.EMPTY
    assert find_terminology(None)["cvx"].origin is Origin.ABSENT


def test_faults_of_older_copies_are_repaired(server):
    header = "ms_drg_code,mdc_code,medical_surgical,ms_drg_description\n"
    server.offer(header + "64,MDC 14,Surgical,x\n", "ms_drg")
    download(server.url, "ms_drg")
    assert cached("ms_drg") == {"064": ("14", "P", "x")}


def test_only_a_set_of_known_age_can_refute_a_code(server, monkeypatch):
    def reach(name, release=None):
        found = find_terminology(None, release=release)[name]
        return found.closed, found.horizon

    server.offer(ONE_VACCINE + "04,a,b,c,2999-01-01,0\n")
    server.offer(NITOS, "nitos", headers={"Last-Modified": "Tue, 03 Mar 2026 10:00:00 GMT"})
    download(server.url)
    download(server.url, "nitos")
    assert reach("cvx") == (True, date(2024, 5, 1))
    assert reach("nitos") == (False, None)

    monkeypatch.setattr(mirrors, "bucket_address", {"ours": server.url}.__getitem__)
    download(None, "nitos", Release(bucket="ours"))
    assert reach("nitos", Release(bucket="ours")) == (True, date(2026, 3, 3))


@pytest.mark.parametrize(
    ("written", "address"),
    [
        ("ours", "https://ours.s3.amazonaws.com"),
        ("s3://ours/", "https://ours.s3.amazonaws.com"),
        ("ours/a b/c/", "https://ours.s3.amazonaws.com/a%20b/c"),
        ("s3://our.own/tuva", "https://s3.amazonaws.com/our.own/tuva"),
    ],
)
def test_bucket_names_become_addresses(written, address):
    assert mirrors.bucket_address(written) == address


def test_an_address_is_not_a_bucket():
    with pytest.raises(ConfigError, match="bucket/prefix") as refusal:
        mirrors.bucket_address("https://me:secret@ours/path")
    assert "secret" not in str(refusal.value)


def test_ways_of_writing_a_release_share_a_place_in_the_cache(server, monkeypatch):
    server.offer(ONE_VACCINE)
    server.files = {f"/a%20b{path}": file for path, file in server.files.items()}
    written = Release("s3://tuva-public-resources/", "v1.0.0")
    assert download(f"{server.url}/a b/", release=written).status is Status.DOWNLOADED
    assert find_terminology(None)["cvx"].version.startswith("1.0.0+")
    assert (
        find_terminology(None, release=Release("tuva-public-resources/x"))["cvx"].present is False
    )


def test_a_set_cached_under_the_release_as_written_is_read(server):
    server.offer(ONE_VACCINE)
    download(server.url)
    Release().folder.rename(Release().folder.with_name("s3%3A%2F%2Fours%2F@v1.0.0"))
    found = find_terminology(None, release=Release("s3://ours/", "v1.0.0"))
    assert found["cvx"].origin is Origin.CACHE


def test_a_row_repeated_exactly_in_a_folder_counts_once(tmp_path):
    (tmp_path / "cvx.csv").write_text(CVX + "03,a,First,,,\n" * 2)
    for _checked_then_remembered in range(2):
        assert rows(find_terminology(tmp_path)["cvx"].query) == [("03", "First")]


def test_a_folder_is_a_mirror_and_a_terminology_folder_comes_first(tmp_path):
    file = tmp_path / "mirror/tuva-core/1.0.0" / asset_path("cvx")
    file.parent.mkdir(parents=True)
    file.write_bytes(WHOLE)
    download(str(tmp_path / "mirror"))
    assert cached() == {"03": ("First",)}
    assert download(str(tmp_path / "mirror"), "nitos").status is Status.FAILED
    assert find_terminology(file.parent)["cvx"].origin is Origin.FOLDER


def test_a_damaged_cache_says_how_to_mend_it(server):
    server.offer(ONE_VACCINE)
    download(server.url)
    Release().cached_file("cvx").write_bytes(b"PAR1")
    with pytest.raises(TerminologyError, match="sayan terminology download cvx"):
        find_terminology(None)


def test_a_file_is_checked_again_only_when_it_changes(tmp_path, monkeypatch):
    checks, check = [], folder.count_checked_codes
    monkeypatch.setattr(folder, "count_checked_codes", lambda *a: checks.append(a) or check(*a))
    (file := tmp_path / "cvx.csv").write_text(ONE_VACCINE)
    assert find_terminology(tmp_path) == find_terminology(tmp_path)
    assert len(checks) == 1
    file.write_text(ONE_VACCINE + "03,,,,,\n")
    for _ in range(2):
        with pytest.raises(TerminologyError, match="more than one row"):
            find_terminology(tmp_path)


def test_without_a_terminal_licensed_sets_are_left_out(server, tmp_path):
    # The marts' lists share files, and have tests of their own.
    names = [name for name in large_sets() if not cache.package_of(name)]
    for name in names:
        columns = CODE_SETS[name].columns
        types = CODE_SETS[name].types
        row = ["2024-01-01" if types.get(column) == "date" else "1" for column in columns]
        server.offer(f"{','.join(columns)}\n{','.join(row)}\n", name)
    command = [sys.executable, "-m", "sayan", "terminology", "download", "--from", server.url]
    done = subprocess.run(
        [*command, *names, "--json"], cwd=tmp_path, input="y\n", capture_output=True, text=True
    )
    statuses = {each["name"]: each["status"] for each in json.loads(done.stdout)}
    assert (done.returncode, set(statuses.values())) == (1, {"downloaded", "not accepted"})
    assert (statuses["provider"], statuses["loinc"]) == ("downloaded", "not accepted")
    assert "--accept-licenses" in done.stderr
    assert not [path for path in server.requests if "loinc" in path]


def test_a_terminal_is_asked(server, tmp_path, monkeypatch):
    server.offer(NITOS, "nitos")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")  # Draws the progress bar too.
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    command = [sys.executable, "-m", "sayan", "terminology", "download", "--from", server.url]
    done = subprocess.run([*command, "nitos"], cwd=tmp_path, stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, b"Do you hold" in done.stderr) == (0, True)
    assert cached("nitos") == {"00123": ("CT",)}


def test_the_project_chooses_the_version(server, cli, tmp_path):
    server.offer(NITOS, "nitos", version="1.1.0")
    (tmp_path / "sayan.yml").write_text("vars: {tuva_core_data_asset_version: 1.1.0}")
    done = cli("terminology", "download", "nitos", "--from", server.url, "--accept-licenses")
    assert done.returncode == 0
    listed = {
        each["name"]: each for each in json.loads(cli("terminology", "list", "--json").stdout)
    }
    assert (listed["nitos"]["origin"], listed["nitos"]["version"][:6]) == ("cache", "1.1.0+")
    assert find_terminology(None)["nitos"].origin is Origin.ABSENT


def test_a_server_that_does_not_answer():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(TerminologyError, match=r"Cannot reach 127\.0\.0\.1"):
            download(f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_build_reads_the_cache_and_not_the_server(server, build):
    server.offer("hcpcs,short_description\nA0001,Made up\n", "hcpcs_level_2")
    download(server.url, "hcpcs_level_2")
    built = build(
        medical_claim=[professional("C1", "3/5", hcpcs="A0001")],
        code_sets={"provider": USUAL_SETS["provider"]},
    )
    assert built.rows("procedure", "normalized_description") == ["Made up"]
    assert len(server.requests) == 1
