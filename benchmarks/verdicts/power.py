"""How often a wrong model is caught by our verdicts, by a battery of tests, and by DHARMa.

All see the same data sets at an overall level of 5%. A rival fails a data set when the least of its
p-values is under the cut-off that fails 5% of correct models, which is kinder to it than
Bonferroni's. Rscript must be on PATH, with DHARMa and lme4. Its results are kept in --folder.
"""

import argparse
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import battery
import numpy as np
import pandas as pd
from cases import data_sets, wrong_models

from crossexam.checks.verdicts import LEVEL
from crossexam.parallel import reproducible, set_threads
from crossexam.results import conclude


def dharma_least_p(tables, model, path):
    if not path.exists():
        numbered = [table.assign(set=i + 1) for i, table in enumerate(tables)]
        pd.concat(numbered).to_csv(source := path.with_suffix(".sets.csv"), index=False)
        script = Path(__file__).with_name("dharma.R")
        command = ["Rscript", script, source, model.family, model.formula, path]
        subprocess.run(command, check=True, capture_output=True)
    return pd.read_csv(path).min(axis=1).to_numpy()


@reproducible()
def measure(name, scenario, sets, path):
    set_threads(1)
    pairs = list(data_sets(scenario, sets))
    tables, rivals = [table for _, table in pairs], {}
    if name in ("gaussian", "gaussian, unseen"):
        rivals["battery"] = np.array([min(battery.p_values(table).values()) for table in tables])
    if path:
        rivals["DHARMa"] = dharma_least_p(tables, scenario.models["m"], path)
    return np.mean(["fail" in conclude(*pair)["verdicts"]["m"].values() for pair in pairs]), rivals


def main(only, sets, seed, folder, jobs, no_dharma):
    folder.mkdir(parents=True, exist_ok=True)
    print("| Model | Fault | crossexam | Battery | DHARMa |\n|---|---|---|---|---|")
    cut_offs, rows = {}, {}
    with ProcessPoolExecutor(jobs) as pool:
        running = {}
        for (name, fault), scenario in wrong_models(seed).items():
            if name in (only or [name]):
                count = 3 * sets if fault == "none" else sets
                path = None if no_dharma else folder / f"{name} {fault} {seed} {count}.csv"
                running[name, fault] = pool.submit(measure, name, scenario, count, path)
        for (name, fault), job in running.items():
            ours, rivals = job.result()
            if fault == "none":
                cut_offs = {
                    k: np.quantile(p, LEVEL, method="inverted_cdf") for k, p in rivals.items()
                }
            caught = {rival: np.mean(p <= cut_offs[rival]) for rival, p in rivals.items()}
            row = [ours, caught.get("battery", np.nan), caught.get("DHARMa", np.nan)]
            rows.setdefault(name, []).append(row)
            show(name, fault, row)
    for name, (_, *faults) in rows.items():
        show(name, "Mean over faults", np.mean(faults, axis=0))


def show(name, fault, shares):
    cells = ("" if np.isnan(share) else f"{100 * share:.1f}" for share in shares)
    print("|", " | ".join([name.replace("|", r"\|"), fault, *cells]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of models, as in the table")
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("results/_power"))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--no-dharma", action="store_true")
    main(**vars(parser.parse_args()))
