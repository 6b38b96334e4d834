"""Replays two years of ordinary months through the gate, and prints every false alarm.

Run it from the repository's root: python -m benchmarks.ordinary_months --members 20000
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.gate.plans import Plan
from tests.gate.replay import MONTHS, alarms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=20_000)
    parser.add_argument("--plans", type=int, default=1, help="each has a seed of its own")
    options = parser.parse_args()
    plans = [Plan(options.members, MONTHS, seed) for seed in range(options.plans)]
    with tempfile.TemporaryDirectory() as folder:
        found = alarms(Path(folder), plans, first_loads=(3, 13))
    for plan, month, message in found:
        print(f"plan {plan}, month {month}: {message}")
    held = {(plan, month) for plan, month, _ in found}
    print(f"{len(held)} of {MONTHS * len(plans)} months held")
    return 1 if held else 0


if __name__ == "__main__":
    sys.exit(main())
