"""A PostgreSQL server of the tests' own, on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

PASSWORD = "tests-own-password"

_SETTINGS = {"fsync": "off", "autovacuum": "off"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    assert found, "PostgreSQL's initdb is not installed"
    return found[-1].resolve().parent


class PostgresServer:
    """Its databases sort as English does, so that any reliance on a collation shows."""

    @staticmethod
    def spelling(column):
        return column.lower()[:63]

    def __init__(self, **settings):
        self.port = free_port()
        self._settings = _SETTINGS | settings
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="sayan-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        english = ("--locale-provider=icu", "--icu-locale=en-US", "--locale=C", "--encoding=UTF8")
        # MD5, since checking a SCRAM password nearly doubles the server's cost of connecting.
        self._run("initdb", "-U", "sayan", "-A", "md5", "--pwfile=password", "-N", *english)
        self.control("start")

    def _run(self, program, *arguments):
        command = [_programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)

    def control(self, *arguments):
        settings = " ".join(f"-c {name}={value}" for name, value in self._settings.items())
        options = f"-h 127.0.0.1 -p {self.port} -k '' {settings}"
        self._run("pg_ctl", "-l", "log", "-o", options, "--wait", *arguments)

    def close(self):
        self.control("stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def address(self, database):
        return f"postgresql://sayan:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_target(self):
        name = f"test_{next(self._numbers)}"
        self.execute(self.address("postgres"), f"create database {name}")
        return self.address(name)

    def execute(self, target, sql):
        with psycopg.connect(target, autocommit=True) as db:
            db.execute(sql)

    def dump(self, target, *options):
        """A database as SQL, less the lines that only psql understands."""
        command = [_programs() / "pg_dump", *options, target]
        dumped = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return "\n".join(line for line in dumped.splitlines() if not line.startswith("\\"))
