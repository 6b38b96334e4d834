"""Publishing by renaming a private copy: who may have the file open, and what survives."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from sayan.engines import Target, open_engine
from sayan.engines.duckdb import space
from sayan.errors import TargetError
from sayan.sql.model import ROW, Model

pytestmark = pytest.mark.only_on("duckdb")

HOLD = """
db = duckdb.connect(path, read_only=sys.argv[2] == "read")
print("open", flush=True)
sys.stdin.read()
print(db.sql("from core.one").fetchall())"""
LOOP = """
import select
print("open", flush=True)
seen, ended = set(), False
while not ended:
    ended = select.select([sys.stdin], [], [], 0)[0]
    with duckdb.connect(path, read_only=True) as db:
        seen.update(db.sql("from core.one, core.two").fetchall())
print(sorted(seen))"""
CRASH = """
db = duckdb.connect(path)
db.execute("create table mine as select 7 as n")
os._exit(0)"""


def python(script, *arguments):
    start = "import duckdb, os, sys; path = sys.argv[1]\n"
    return [sys.executable, "-c", start + script, *map(str, arguments)]


@contextmanager
def running(script, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(python(script, *arguments), **pipes) as process:
        assert process.stdout.readline() == "open\n"
        yield process


def writing(path):
    return open_engine(Target(str(path)), write=True)


def publish(path, number, rows="select {} as n"):
    with writing(path) as engine:
        for name in ("core.one", "core.two"):
            engine.create(Model(name, "a number", rows.format(number)))
        engine.publish()


def read(path, query="from core.one"):
    with open_engine(Target(str(path))) as engine:
        return list(engine.ask(query)[1])


@pytest.fixture
def file(tmp_path):
    publish(tmp_path / "sayan.duckdb", 1)
    return tmp_path / "sayan.duckdb"


def test_a_reader_in_another_process_keeps_its_publication(file):
    with running(HOLD, file, "read") as reader:
        publish(file, 2)
        assert read(file) == [(2,)]
        assert reader.communicate("")[0] == "[(1,)]\n"


def test_a_reader_in_this_process_keeps_its_publication(file):
    with duckdb.connect(file, read_only=True) as notebook:
        publish(file, 2)
        publish(file, 3)
        assert read(file) == [(3,)]
        assert notebook.sql("from core.one").fetchall() == [(1,)]


def test_a_reader_in_a_loop_sees_only_whole_publications(file):
    with running(LOOP, file) as reader:
        for number in range(2, 7):
            publish(file, number)
        seen = reader.communicate("")[0]
    assert reader.returncode == 0
    assert "(6, 6)" in seen
    assert all(f"({a}, {b})" not in seen for a in range(7) for b in range(7) if a != b)


def test_a_writer_is_named(file):
    with running(HOLD, file, "write") as writer, pytest.raises(TargetError) as refusal:
        publish(file, 2)
    assert f"PID {writer.pid}" in str(refusal.value)
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a closed descriptor ends the lock.")
def test_no_writer_or_run_can_start_during_a_run(file):
    with writing(file):
        file.read_bytes()
        assert b"lock" in subprocess.run(python(CRASH, file), capture_output=True).stderr
        with pytest.raises(duckdb.Error, match="already attached"):
            duckdb.connect(file)
        with pytest.raises(TargetError, match="building it"):
            publish(file, 2)
    assert read(file) == [(1,)]


def test_a_file_that_appears_during_a_first_run_is_not_replaced(file):
    new = file.with_name("new.duckdb")
    with writing(new) as engine:
        shutil.copy(file, new)
        with pytest.raises(TargetError, match="Something else changed"):
            engine.publish()
    assert read(new) == [(1,)]


def refuse_rename(monkeypatch, file, error):
    replace = Path.replace

    def refusing(source, destination):
        if destination == file:
            raise error
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_system_that_cannot_replace_an_open_file_names_the_reader(file, monkeypatch):
    subprocess.run(python(CRASH, file), check=True)
    refuse_rename(monkeypatch, file, PermissionError(errno.EACCES, "Access is denied"))
    with running(HOLD, file, "read") as reader, pytest.raises(TargetError) as refusal:
        publish(file, 2)
    assert f"PID {reader.pid}" in str(refusal.value)
    assert read(file, "from core.one, mine") == [(1, 7)]


@pytest.mark.parametrize("has_reader", [False, True])
def test_the_log_of_a_killed_writer_is_taken_in(file, has_reader):
    subprocess.run(python(CRASH, file), check=True)
    assert Path(f"{file}.wal").exists()
    with duckdb.connect(file, read_only=True) if has_reader else duckdb.connect():
        publish(file, 2)
    assert list(file.parent.iterdir()) == [file]
    assert read(file, "from core.one, mine") == [(2, 7)]


def test_a_log_that_a_killed_run_had_set_aside_is_put_back(file):
    subprocess.run(python(CRASH, file), check=True)
    killed_at_the_rename = """
from pathlib import Path
from sayan.engines import Target, open_engine
replace = Path.replace
Path.replace = lambda old, new: os._exit(9) if str(new) == path else replace(old, new)
with open_engine(Target(path), write=True) as engine:
    engine.publish()"""
    with duckdb.connect(file, read_only=True):
        assert subprocess.run(python(killed_at_the_rename, file), check=False).returncode == 9
    publish(file, 2)
    assert list(file.parent.iterdir()) == [file]
    assert read(file, "from core.one, mine") == [(2, 7)]


def test_a_link_and_the_files_access_survive(file):
    link = file.with_name("link.duckdb")
    link.symlink_to(file.name)
    file.chmod(0o640)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(file, *owner)
    publish(link, 2)
    assert link.is_symlink()
    assert read(file) == [(2,)]
    after = file.stat()
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (0o640, *owner)


@pytest.mark.parametrize("compacts", [False, True])
def test_what_users_made_survives(file, monkeypatch, compacts):
    monkeypatch.setattr(space.Space, "is_wasteful", lambda _: compacts)
    with writing(file) as engine:
        engine.create(Model("core.one", "a number", "select 1 as n, 2 as gone"))
        engine.publish()
    with duckdb.connect(file) as db:
        db.execute("""
            create type mood as enum ('glad');
            create sequence ids;
            create table notes (id integer primary key default nextval('ids'), mood mood);
            insert into notes (mood) values ('glad');
            comment on table notes is 'mine';
            create macro twice(n) as 2 * n;
            create view doubled as select twice(n) from sayan.core.one;
            create index by_mood on notes (mood);
            create index by_n on core.one (n);
            comment on index core.by_n is 'quick';
            create index by_gone on core.one (gone)""")
    publish(file, 2)

    with duckdb.connect(file) as db:
        db.execute("insert into notes (mood) values ('glad')")
    assert read(file, "from notes, doubled") == [(1, "glad", 4), (2, "glad", 4)]
    assert read(file, "select comment from duckdb_tables() where table_name = 'notes'") == [
        ("mine",)
    ]
    indexes = read(file, "select index_name, comment from duckdb_indexes() order by 1")
    assert indexes == [("by_mood", None), ("by_n", "quick")]
    version = "select tags['storage_version'] from duckdb_databases() where path is not null"
    assert read(file, version) == [("v1.4.0+",)]


def test_a_unique_index_that_the_new_rows_break_stops_the_run(file):
    with duckdb.connect(file) as db:
        db.execute("create unique index once on core.one (n)")
    with pytest.raises(TargetError, match="your unique index once"):
        publish(file, 2, "select {} as n from range(2)")
    assert read(file) == [(1,)]


def numbers(source, count=100_000):
    return f"select {source} as source, range as n, hash(range, {source}) as h from range({count})"


def test_rows_keep_their_numbers_after_a_delete(file):
    with writing(file) as engine:
        engine.load("sayan_store.rows", numbers(1))
        engine.create(Model("core.one", "a number", numbers(1)))
        engine.publish()
    with writing(file) as engine:
        last = f"select {ROW} from ({engine.numbered('sayan_store.rows').rows}) where n = 99999"
        before = engine.scalar(last)
        engine.delete("sayan_store.rows", "n < 99999")
        engine.create(Model("core.one", "a number", numbers(2, 2_000_000)))
        assert engine.scalar(last) == before


def test_the_file_stays_small_and_is_seldom_compacted(tmp_path, monkeypatch):
    file, compactions, compacted = tmp_path / "sayan.duckdb", [], space.Space.compacted
    monkeypatch.setattr(space.Space, "compacted", lambda s: compactions.append(1) or compacted(s))
    mixed = "select range % 10 as source, range as n, hash(range) as h from range(1000000)"
    sizes = []
    for month in range(12):
        with writing(file) as engine:
            if month:
                engine.delete("core.lines", f"source = {month % 10}")
            engine.append(Model("core.lines", "a line", numbers(month % 10) if month else mixed))
            for table in range(3):
                engine.append(Model(f"data_quality.log_{table}", "a run", f"select {month} as n"))
            engine.publish()
        sizes.append(file.stat().st_size)
    assert max(sizes) <= 1.5 * sizes[0]
    assert 1 <= len(compactions) <= 3
    assert read(file, "select count(*) from data_quality.log_0") == [(12,)]
