"""What is particular to Spark. A build takes long there, so one test goes through a whole life."""

import stat
from datetime import datetime

import duckdb
import pytest

from sayan.engines import Target, open_engine
from sayan.errors import ConfigError, QueryError
from sayan.sql.expressions import fingerprint, matches
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.tools.explain.claim import explain_claim
from sayan.tools.export import export
from sayan.tools.report import write_report
from tests.refresh.deliveries import Deliveries, payer
from tests.support.spark_targets import closed_port

pytestmark = pytest.mark.only_on("spark")

AWKWARD_NAME = 'x_plan`s "kind", ${a}.b\\'
AWKWARD_TEXT = "it's \\n ${env:HOME} `é`\\"


def test_a_project_from_its_first_build_to_a_rollback(engine, tmp_path, monkeypatch, capfd):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    settings = "vars: {data_quality_enabled: false}"
    project = Deliveries(tmp_path / "project", engine.new_target(), settings)
    (project.folder / "models").mkdir()
    (project.folder / "models" / "spend.sql").write_text(
        f"select data_source, sum(paid_amount) as paid, {literal(AWKWARD_TEXT)} as note"
        " from core.medical_claim group by all"
    )

    def ask(sql):
        with project.open() as reader:
            return list(reader.ask(sql)[1])

    types = {"medical_claim": {"x_kind": "integer"}}
    project.deliver(payer("a", 2, x_kind=7), payer("b", 4, x_kind=7), types=types).build()
    changed = {"x_kind": "seven", AWKWARD_NAME: AWKWARD_TEXT}
    assert project.deliver(payer("a", 3, **changed), payer("b", 1)).build().held == ["b"]

    awkward = "`" + AWKWARD_NAME.replace("`", "``") + "`"
    assert ask(
        f"select distinct data_source, x_kind, {awkward} from core.medical_claim order by 1"
    ) == [("a", "seven", AWKWARD_TEXT), ("b", "7", None)]
    assert ask("select * from marts.spend order by 1;") == [
        ("a", 300, AWKWARD_TEXT),
        ("b", 400, AWKWARD_TEXT),
    ]

    # From here on through a session of the user's own.
    project.target = engine.session()
    project.rollback("a")
    project.target = engine.address
    assert ask("select data_source, paid from marts.spend order by 1") == [("a", 200), ("b", 400)]
    assert ask("select command from data_quality.run order by run_id") == [
        *(("build",), ("build",), ("rollback",))
    ]

    with project.open() as reader:
        (file,) = export(reader, tmp_path / "out", ".parquet", ["core.medical_claim"])
        write_report(reader, tmp_path / "report.html")
        (claim,) = (each for each in explain_claim(reader, "C1", "a") if each.promoted)
        with pytest.raises(QueryError):
            reader.ask("drop view core.medical_claim")
    assert duckdb.sql(f"select count(*), sum(paid_amount) from '{file}'").fetchall() == [(6, 600)]
    assert [line.paid_amount for line in claim.lines] == [100]
    assert "<html" in (tmp_path / "report.html").read_text()

    assert len(list(engine.folder.glob("warehouse/*/core"))) == 1
    assert list(engine.folder.glob("warehouse/*/work")) == []
    shared = stat.S_IRWXG | stat.S_IRWXO
    assert [path for path in engine.folder.rglob("*") if path.stat().st_mode & shared] == []
    assert list((tmp_path / "here").iterdir()) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "target",
    [
        "spark+local://s3a://bucket/sayan",
        "spark+local:///gs://bucket/sayan",
        "spark://127.0.0.1:{port}?folder=hdfs%3A%2F%2Fcluster%2Fsayan",
        "sc://127.0.0.1:{port}?folder=dbfs:/tmp/sayan",
        "sc://127.0.0.1:{port}?folder=ABFSS://files@account/sayan",
        "sc://127.0.0.1:{port}?folder=file:///shared/sayan",
    ],
)
def test_a_uri_is_not_taken_for_a_local_folder(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closed_port() as port, pytest.raises(ConfigError, match=r"plain path.*`sayan push`"):
        open_engine(Target(target.format(port=port)), write=True).__enter__()
    assert list(tmp_path.iterdir()) == []


def test_a_uri_is_not_taken_for_a_passed_sessions_folder(engine):
    spark = engine.session()
    spark.conf.set("spark.sayan.folder", "s3a://bucket/sayan")
    with pytest.raises(ConfigError, match="starts with s3a:"):
        open_engine(Target("the Spark session", session=spark), write=True).__enter__()


def test_expressions_give_what_they_give_on_duckdb(engine):
    null = "cast(null as varchar)"
    own = [
        f"""select {matches("'12' || chr(10)", "[0-9]+")}, {matches("'$'", "[$]")}""",
        f"""select {fingerprint("'a'", null)} = {fingerprint(null, "'a'")}""",
        r"select 'a\b' like 'a\b', regexp_replace('ab', '(a)', '$\1', 'g'), -7 // 2",
        "select n from (values (2), (null), (1)) as t(n) order by n",
        "select n from (values (2), (null), (1)) as t(n) order by n desc",
        "select timestamp '2024-03-10 02:30:00', date '0001-01-01'",
    ]
    users = [
        "select cast(2.7 as integer), date_diff('month', date '2024-01-31', date '2024-02-01')",
        "select row_number() over () as n from (values (5), (5)) as t(v) order by n",
    ]
    with open_engine(Target(engine.new_target()), write=True) as spark:
        for query in own:
            assert spark.rows(query) == duckdb.sql(query).fetchall(), query
        for query in users:
            spark.create(Model("work.result", "a row", query, is_users=True))
            assert spark.rows("select * from work.result") == duckdb.sql(query).fetchall(), query

        spark.lend("work.lent", "select timestamp_ns '2024-01-01' as t, time '10:00' as clock")
        assert spark.columns("select * from work.lent") == {"t": "TIMESTAMP", "clock": "VARCHAR"}
        assert spark.rows("select * from work.lent") == [(datetime(2024, 1, 1), "10:00:00")]

        with pytest.raises(QueryError) as failure:
            spark.rows("select cast(v as date) from (values ('Smith')) as t(v)")
        assert "CAST_INVALID_INPUT" in str(failure.value)
        assert "Smith" not in str(failure.value)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("spark+local://{folder}", "Spark needs Java"),
        ("spark://127.0.0.1:{port}?folder={folder}", "Cannot connect to spark://127.0.0.1"),
        ("sc://127.0.0.1:{port}/;token=secret?folder={folder}", "Cannot connect to sc://127.0.0.1"),
        ("spark://127.0.0.1:{port}", "needs a folder"),
        ("sc://127.0.0.1:{port}", "needs a folder"),
        ("spark://127.0.0.1:{port}?folder=s3a://key:secret@bucket/t", "`sayan push`"),
    ],
)
def test_what_is_missing_is_said_in_one_line(target, cause, cli_process, tmp_path, monkeypatch):
    Deliveries(tmp_path / "project", None).deliver(payer("a", 1))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "no-java"))
    with closed_port() as port:
        done = cli_process(
            "build", "project", "--target", target.format(folder=tmp_path / "t", port=port)
        )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert cause in line
    assert "secret" not in line
    assert not (tmp_path / "t").exists()
