"""Time, memory and disk for one model of 10 predictors, from a CSV file to its HTML report.

Memory is the peak of all processes together.
"""

import argparse
import contextlib
import json
import resource
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import psutil
from builds import command
from speed.inputs import EVERY, make


def memory(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            total += each.memory_full_info().pss  # counts a page that processes share once
    return total


def build(family, rows, replicates, folder):
    case = make(family, rows, 10, folder, seed=1)
    model = {"formula": case.formula, "family": case.family}
    scenario = {"data": {"file": case.path.name}, "models": {"m": model}, "replicates": replicates}
    (folder / "config.yaml").write_text(json.dumps({"scenarios": {"big": scenario}}))
    start, cpu, peak = time.perf_counter(), cpu_seconds(), 0
    process = psutil.Popen(
        command("reports/big.html", "--quiet"), cwd=folder, stdin=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(0.1)
    assert process.returncode == 0
    cache = sum(path.stat().st_size for path in (folder / "results").rglob("*"))
    page = (folder / "reports/big.html").stat().st_size
    seconds = f"{time.perf_counter() - start:.1f} | {cpu_seconds() - cpu:.0f}"
    print(f"| {case.name} | {seconds} | {peak / 1e6:.0f} | {cache / 1e6:.0f} | {page / 1e6:.1f} |")


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=[x for x in EVERY if "," not in x])
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--replicates", type=int, default=4000)
    args = parser.parse_args()
    print(
        "| Case | Seconds | CPU seconds | Memory, MB | Cache, MB | Page, MB |\n" + "|---" * 6 + "|"
    )
    for family, rows in product(args.families, args.rows):
        with tempfile.TemporaryDirectory() as name:
            build(family, rows, args.replicates, Path(name))
