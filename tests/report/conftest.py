"""Two months of three sources. In the second, one source repeats a key and is held."""

import pytest

from sayan.engines import open_engine
from sayan.tools.report import write_report
from tests.report.months import inputs

CHECKS = {"data_quality_enabled": True}


@pytest.fixture(scope="session")
def target(build):
    first = build(**inputs(), vars=CHECKS, gate="default", label="for Zelda")
    build(
        first.target.address,
        **inputs(repeat_a_key=True),
        vars=CHECKS,
        gate="default",
        as_of="2025-02-20",
    )
    return first.target


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    def write(target, source=None):
        path = tmp_path_factory.mktemp("report") / "report.html"
        with open_engine(target) as engine:
            write_report(engine, path, source)
        return path

    return write


@pytest.fixture(scope="session")
def report(report_of, target):
    return report_of(target)
