"""Times a push and reports its peak memory: `python benchmarks/push.py`.

It builds the demo's plan at about a million claim lines, unless `--target` names a built database,
and pushes it twice: once in full, and once with nothing changed.
"""

import argparse
import tempfile
from pathlib import Path

from build import GENERATE, measure

MEMBERS = 30_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", type=Path, help="A database that Sayan has built.")
    parser.add_argument("--members", type=int, default=MEMBERS)
    parser.add_argument("--destination", help="Default: Delta tables in a temporary folder.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sayan-bench-") as folder:
        scratch = Path(folder)
        target = given.target or scratch / "target.duckdb"
        if not given.target:
            measure("-c", GENERATE, scratch / "plan", given.members)
            measure("-m", "sayan", "build", scratch / "plan", "--target", target)
        destination = given.destination or f"delta://{scratch / 'lake'}"
        for case in ("first push", "nothing changed"):
            cost = measure("-m", "sayan", "push", destination, "--target", target)
            print(f"{case}: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB resident")


if __name__ == "__main__":
    main()
