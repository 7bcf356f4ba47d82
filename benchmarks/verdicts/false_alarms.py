"""How often the default checks fail a correct model. Each case is a study of one grid point.

Usage: python benchmarks/verdicts/false_alarms.py [--sets 2000] [--seed 1] [PART OF A CASE'S NAME]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor

from cases import correct_models

from crossexam.parallel import set_threads
from crossexam.study import run_batch, summarise_study


def measure(name, scenario, sets):
    set_threads(1)
    (point,) = summarise_study([{}], [run_batch(scenario, {}, 0, sets)])["points"]
    model = point["models"]["m"]
    failed = model["failed"]
    worst = max(model["checks"], key=lambda check: model["checks"][check]["fail"]["rate"])
    return (
        f"| {name} | {100 * failed['rate']:.1f} ± {100 * failed['se']:.1f} | {point['repetitions']}"
        f" | {worst} {100 * model['checks'][worst]['fail']['rate']:.1f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=[""])
    parser.add_argument("--sets", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    print(
        "| Correct model, rows x terms | Failed, % | Data sets | Most often, % |\n|---|---|---|---|"
    )
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(measure, name, scenario, args.sets)
            for name, scenario in correct_models(args.seed).items()
            if any(part in name for part in args.only)
        ]
        for job in jobs:
            print(job.result(), flush=True)
