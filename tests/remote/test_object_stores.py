"""Sources in an object store, on a stand-in for S3."""

import stat
from datetime import date

import pytest
from s3fs import S3FileSystem

import sayan
from sayan.errors import ConfigError, InputError, printable
from sayan.inputs.copies import Copies
from sayan.inputs.files.watch import ChangedFileError
from tests.connectors.cclf_files import ROSTER, deliver, header, person, revenue
from tests.connectors.fhir_exports import ndjson, resource
from tests.project.projects import write_files
from tests.remote.projects import FILLS, build, found, read, reasons_held, write_project
from tests.support.s3_server import SECRET, S3Server

HEADER = "id,filled,paid,source\n"


@pytest.fixture(scope="module")
def server():
    server = S3Server()
    yield server
    server.close()


class Bucket:
    def __init__(self, server):
        self._client, self._name = server.client, server.new_bucket()
        self.url = f"s3://{self._name}"

    def put(self, objects):
        for key, body in objects.items():
            self._client.put_object(Bucket=self._name, Key=key, Body=body)


@pytest.fixture
def bucket(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    return Bucket(server)


def deny(monkeypatch, operations, word):
    """The store refuses these operations wherever their arguments have the word."""
    call = S3FileSystem._call_s3
    listing = S3FileSystem._lsdir

    async def refusing(self, method, *arguments, **options):
        if method in operations and word in str(options):
            raise PermissionError(f"Access Denied for {SECRET}")
        return await call(self, method, *arguments, **options)

    async def refusing_to_list(self, path, *arguments, **options):
        if "list" in operations and word in path:
            raise PermissionError(f"Access Denied for {SECRET}")
        return await listing(self, path, *arguments, **options)

    monkeypatch.setattr(S3FileSystem, "_call_s3", refusing)
    monkeypatch.setattr(S3FileSystem, "_lsdir", refusing_to_list)


@pytest.mark.slow
def test_a_month_of_deliveries(tmp_path, bucket, monkeypatch):
    bucket.put(
        {
            "one/2024/03/fills.csv": f"{HEADER}A,3/7/2024,10,one\n",
            "one/2024/04/fills.csv": f"{HEADER}A,3/7/2024,12,one\n",
            "one/2024/04/fills_corrected.txt": HEADER,
            "totals.csv": "table,file_name,paid_amount\npharmacy_claim,2024/04/fills.csv,12\n",
        }
    )
    paths = [f"{bucket.url}/one/*/*/fills.csv", "two.csv"]
    write_project(
        tmp_path,
        {"fills": {"path": paths, "types": {"filled": "date", "paid": "decimal"}, "paid": "paid"}},
        {"models/pharmacy_claim.sql": FILLS, "two.csv": f"{HEADER}B,3/7/2024,5,two\n"},
        deliveries=[{"table": "pharmacy_claim", "combine": "by_key"}],
        control_totals=f"{bucket.url}/totals.csv",
    )
    built = build(tmp_path)
    assert built.rows("pharmacy_claim", "claim_id, paid_amount, file_name") == [
        ("A", 12, "2024/04/fills.csv"),
        ("B", 5, "two.csv"),
    ]
    assert built.rows("data_quality.file_total", "file_name, paid_amount") == [
        (f"{bucket.url}/one/2024/03/fills.csv", 10),
        (f"{bucket.url}/one/2024/04/fills.csv", 12),
        ("two.csv", 5),
    ]
    assert built.rows("data_quality.control_total", "status") == ["agrees"]
    assert "beside those of the source fills: fills_corrected.txt" in str(built.result.notices)

    deny(monkeypatch, ["get_object"], "one/")
    assert build(tmp_path).result.reused == ["one", "two"]

    deny(monkeypatch, ["list"], "/one")
    write_files(tmp_path, {"two.csv": f"{HEADER}B,3/7/2024,6,two\n"})
    built = build(tmp_path)
    assert list(reasons_held(built)) == ["one"]
    assert f"{paths[0]}: cannot be listed (Access Denied for ***)" in reasons_held(built)["one"]
    assert built.rows("pharmacy_claim", "paid_amount") == [6, 12]
    assert not list(tmp_path.rglob("_sayan_remote"))


@pytest.mark.slow
def test_a_source_named_for_a_table_needs_no_model(tmp_path, bucket):
    def patients(source, born):
        return f"person_id,patient_id,birth_date,data_source\nP1,P1,{born},{source}\n"

    bucket.put({"ehr/a.csv": patients("a", "3/7/1980"), "ehr/b.csv": patients("b", "3/7/1990")})
    write_project(tmp_path, {"patient": f"{bucket.url}/ehr"})
    assert "was not used" not in str(build(tmp_path).result.notices)

    bucket.put({"ehr/a.csv": patients("a", "soon"), "ehr/b.csv": patients("b", "3/7/1991")})
    built = build(tmp_path)
    assert list(reasons_held(built)) == ["a"]
    assert f"{bucket.url}/ehr/a.csv, row 2, column birth_date" in reasons_held(built)["a"]
    assert built.rows("patient", "birth_date") == [date(1980, 3, 7), date(1991, 3, 7)]


def test_folders_and_patterns_match_as_local_ones_do(tmp_path, bucket):
    visible = ["in/2024/b.csv", "in/2024/deep/c.txt", "in/a.csv", "in/a[1].csv"]
    passed_over = ["in/_SUCCESS", "in/.old/d.csv", "in/_temporary/e.csv", "inbox/f.csv"]
    bucket.put(dict.fromkeys(visible + passed_over, "x") | {"in/2024/": "", "in/2024/deep": ""})
    expected = {
        "in": visible,
        "in/": visible,
        "in/**": visible,
        "in/*": visible,
        "in/*.csv": visible[2:],
        "in/?.csv": ["in/a.csv"],
        "in/**/*.csv": ["in/2024/b.csv", *visible[2:]],
        "in/20*": visible[:2],
        "in/a[1].csv": ["in/a[1].csv"],
        "*/f.csv": ["inbox/f.csv"],
        "i": [],
        "in/z*.csv": [],
    }
    copies = Copies(tmp_path)
    for pattern, keys in expected.items():
        files = copies.matching(f"{bucket.url}/{pattern}", "")
        assert list(map(printable, files)) == [f"{bucket.url}/{key}" for key in keys], pattern
    with pytest.raises(ConfigError, match="no file matches s3://"):
        found(tmp_path, f"{bucket.url}-absent/in")


def test_no_key_leads_out_of_the_scratch_folder(tmp_path, bucket):
    keys = ["in/../../../../../x.csv", "in/./y.csv", "in//z.csv"]
    bucket.put(dict.fromkeys(keys, "id\n1\n"))
    _, copies, files = found(tmp_path, f"{bucket.url}/in")
    copies.fetch(files)
    assert sorted(map(printable, files)) == [f"{bucket.url}/{key}" for key in keys]
    assert all(file.resolve().is_relative_to(copies.path_of(f"{bucket.url}/in")) for file in files)
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


def test_a_local_and_a_remote_file_of_one_name_are_told_apart(tmp_path, bucket):
    bucket.put({"new/claims.csv": "id\n2\n"})
    write_files(tmp_path, {"old/claims.csv": "id\n1\n"})
    assert read(tmp_path, ["old", bucket.url], "*")[1] == [
        ("1", "old/claims.csv"),
        ("2", f"{bucket.url}/new/claims.csv"),
    ]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tmp_path, bucket, monkeypatch):
    bucket.put({"in/a/claims.csv": "id\n1\n", "in/locked/claims.csv": "id\n2\n"})
    deny(monkeypatch, ["list"], "locked")
    with pytest.raises(InputError, match="cannot be listed"):
        read(tmp_path, f"{bucket.url}/in/*/*.csv")


def test_a_delta_table_is_refused(tmp_path, bucket):
    bucket.put({"claims/part-0.parquet": "x", "claims/_delta_log/0.json": "{}"})
    with pytest.raises(InputError, match=f"^{bucket.url}/claims: this is a Delta"):
        read(tmp_path, f"{bucket.url}/claims")


def test_a_file_replaced_after_it_was_listed_stops_the_run(tmp_path, bucket):
    bucket.put({"claims.csv": "id\n1\n"})
    _, copies, files = found(tmp_path, f"{bucket.url}/claims.csv")
    bucket.put({"claims.csv": "id\n2\n"})
    with pytest.raises(ChangedFileError, match=f"^{bucket.url}/claims.csv: changed while"):
        copies.fetch(files)
    assert not files[0].exists()


@pytest.mark.slow
def test_connectors_read_remote_folders(tmp_path, bucket):
    delivery = deliver(tmp_path / "cms", "250215", header("1", 100), revenue("1", 1, 100), person())
    bucket.put({f"cclf/{delivery.name}/{f.name}": f.read_bytes() for f in delivery.iterdir()})
    bucket.put({"roster.csv": ROSTER, "fhir/Ann Smith.ndjson": ndjson(resource("Patient", "p"))})
    connectors = [
        {"kind": "cclf", "path": f"{bucket.url}/cclf", "roster": f"{bucket.url}/roster.csv"},
        {"kind": "fhir", "path": f"{bucket.url}/fhir/", "data_source": "ehr"},
    ]
    write_project(tmp_path, {}, connectors=connectors)
    built = build(tmp_path)
    assert built.rows("medical_claim", "paid_amount") == [100]
    assert built.rows("patient", "count(*)", where="data_source = 'ehr'") == [1]

    bucket.put({"fhir/Ann Smith.ndjson": "{"})
    write_project(tmp_path, {}, connectors=connectors[1:])
    with pytest.raises(InputError, match=f"^{bucket.url}/fhir, file 1 of 1 by name"):
        sayan.check(tmp_path, target=tmp_path / "other.duckdb")
