import pytest

from sayan.engines import open_engine
from tests.deliveries.projects import build_project, claim, write_files, write_settings

pytestmark = pytest.mark.slow


def test_what_was_set_aside_lasts_as_long_as_its_source_and_its_rule(engine, tmp_path):
    def deliver(source, month, paid):
        files = {f"{source}_2024{month:02}.csv": [claim("A", paid)]}
        write_files(tmp_path / "medical_claim", files, data_source=source)

    def set_aside(built):
        columns = "data_source, reason, paid_amount"
        where = "stage = 'input_layer' and reason is not null"
        return built.rows("data_quality.reconciliation", columns, where=where)

    def stored_versions(built):
        with open_engine(built.target) as opened:
            names = [name for name in opened.own(["sayan_store"]) if ".versions__" in name]
            return {n: sorted(opened.rows(f"select distinct data_source from {n}")) for n in names}

    target, again = engine.new_target(), "sent again in a later delivery"
    for source in ("acme", "beta"):
        deliver(source, 1, 10)
        deliver(source, 2, 20)
    write_settings(tmp_path, [{"combine": "by_key"}], keep_snapshots=1)
    build_project(tmp_path, target)

    deliver("acme", 3, 30)
    built = build_project(tmp_path, target)
    assert built.rows("medical_claim", "data_source, paid_amount") == [("acme", 30), ("beta", 20)]
    assert set_aside(built) == [("acme", again, 30), ("beta", again, 10)]
    assert stored_versions(built) == {
        "sayan_store.versions__medical_claim__1": [("beta",)],
        "sayan_store.versions__medical_claim__2": [("acme",)],
    }

    write_settings(tmp_path, [{"combine": "newest"}], keep_snapshots=1)
    built = build_project(tmp_path, target)
    assert {reason for _, reason, _ in set_aside(built)} == {"not in the newest delivery"}
    assert list(stored_versions(built)) == ["sayan_store.versions__medical_claim__3"]
