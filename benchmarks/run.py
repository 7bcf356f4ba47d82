"""Time crossexam and its peers side by side, once their answers agree. `make bench` runs this.

The peers are installed on first use, in the user's cache or in $CROSSEXAM_PEERS.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from builds import ROOT, command
from speed import ours, peers
from speed.inputs import DRAW, GROUPED, SIZES, make, make_grouped

from crossexam import store
from crossexam.pages import rendering
from crossexam.pages.quarto import find_quarto

CROSSEXAM = Path(sys.executable).with_name("crossexam")
LIBRARIES = "numpy, pandas, scipy.special, matplotlib.figure, jinja2, pydantic"
DISAGREEMENTS = []


def row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def table(title, *header):
    print(f"\n### {title}\n")
    row(*header)
    row(*["---"] * len(header))


def agree(case, label, ours, theirs, within):
    if not np.all(np.abs(np.subtract(ours, theirs)) <= within):
        DISAGREEMENTS.append(f"{case.name}: {label} is {ours} here, and {theirs} from the peer.")
        row(case.name, f"The answers differ in {label}, so the next row's times do not compare")


def analyses(title, cases, bambi):
    """Returns each case with rstanarm's answer."""
    table(title, "Case", "Ours", "rstanarm", "Bambi", "Ratio", "ESS, ours", "ESS, rstanarm")
    ratios, answers = [], []
    for case in cases:
        mine = ours.timed(ours.analysis, case, ours.read(case))
        mean, sd = (
            np.array([c[key] for c in mine["coefficients"].values()]) for key in ("mean", "sd")
        )
        other = peers.answer("bambi_side.py", case) if bambi else {}
        stan = peers.answer("rstanarm.R", case) if case.family != "student" else {}
        loose = (
            2 if mine["terms"] else 1
        )  # both sides' chains are less efficient, and priors differ
        for peer in filter(None, (other, stan)):
            agree(case, "mean", mean, peer["mean"], loose * 0.15 * sd)
            agree(case, "sd", sd, peer["sd"], loose * 0.12 * sd)
            agree(case, "elpd", mine["elpd"], peer["elpd"], loose**2)
        if seconds := [peer["seconds"] for peer in (other, stan) if peer]:
            ratios.append(min(seconds) / mine["seconds"])
            row(case.name, mine["seconds"], stan.get("seconds", ""), other.get("seconds", ""),
                ratios[-1], mine["sampler"]["ess"], round(stan["ess"]) if stan else "")  # fmt: skip
        answers.append((case, stan))
    print(f"\nGeometric mean {np.exp(np.log(ratios).mean()):.3g}, least {min(ratios):.3g}.")
    return answers


def summaries(answers, folder):
    table("`snakemake results/NAME/summary.json` (seconds)", "Case", "Ours", "R script", "Ratio")
    for case, stan in answers:
        if not stan or len(ours.read(case)) < 10_000:
            continue
        models = {"m": {"formula": case.formula, "family": case.family}}
        project = Path(tempfile.mkdtemp(dir=folder))
        config = {"scenarios": {"s": {"data": {"file": str(case.path)}, "models": models}}}
        (project / "config.yaml").write_text(json.dumps(config))
        seconds = peers.run(command("results/s/summary.json"), project)[1]
        summary = json.loads((project / "results/s/summary.json").read_text())
        agree(case, "elpd", summary["models"]["m"]["elpd"], stan["elpd"], 1)
        row(case.name, seconds, stan["whole"], stan["whole"] / seconds)


def plug_ins(cases):
    table("Plug-in replicates and one check (seconds)", "Case", "Ours", "DHARMa", "Ratio")
    for case in (each for each in cases if each.family != "student"):
        mine, theirs = (
            ours.timed(ours.plug_in, case, ours.read(case)),
            peers.answer("plug_in.R", case),
        )
        estimate = mine["estimate"][: len(theirs["estimate"])]
        within = 0.1 if "|" in case.formula else 1e-3  # lme4 stops at Laplace's approximation
        agree(case, "estimate", estimate, theirs["estimate"], within * (1 + np.abs(estimate)))
        row(case.name, mine["seconds"], theirs["seconds"], theirs["seconds"] / mine["seconds"])


def floor(project):
    """What a build would take if crossexam's own code took no time at all."""
    (project / "empty.smk").write_text(f"import {LIBRARIES}\nrule nothing:\n    input: []\n")
    seconds = peers.run([sys.executable, "-m", "snakemake", "-s", "empty.smk", "-n"], project)[1]
    paths = project.glob("results/_pages/**/*.source.pickle")
    sources = [(store.load(path), path.suffixes[0][1:]) for path in paths]
    start = time.perf_counter()
    with ThreadPoolExecutor(peers.CORES) as pool:
        list(pool.map(lambda source: rendering.render(*source), sources))
    return seconds + time.perf_counter() - start


def pages(folder, runs):
    title = f"Pages, start-up included (seconds, median of {runs})"
    table(title, "Work", "Ours", "R and Quarto", "Ratio")
    render, times = [*find_quarto(), "render"], []
    week11 = command("reports/week11.html", "reports/week11.pdf")
    formulas = [f"body_mass_g ~ flipper_length_mm{more}" for more in ("", " + species * sex")]
    check = [CROSSEXAM, "check", "penguins.csv", *formulas]
    edit = ["--config", "scenarios={study_hours: {parameters: {sd: 20}}}"]
    for _ in range(runs):
        one, whole = (Path(tempfile.mkdtemp(dir=folder)) for _ in range(2))
        for project in (one, whole):
            shutil.copytree(ROOT / "data", project / "data")
            for path in (
                ROOT / "config.yaml",
                ROOT / "data/penguins.csv",
                *peers.HERE.glob("*.qmd"),
            ):
                shutil.copy(path, project)
        commands = [week11, week11 + edit, check, [*render, "week11.qmd"], [*render, "report.qmd"]]
        seconds = [*(peers.run(each, one)[1] for each in commands), peers.run(command(), whole)[1]]
        times.append([*seconds, floor(one), floor(whole)])
    fresh, edited, checked, knitted, reported, course, *floors = np.median(times, axis=0).tolist()
    row("The whole course, from nothing", course, knitted, knitted / course)
    row("Its floor", floors[1], knitted, knitted / floors[1])
    row("`week11`, HTML and PDF, from nothing", fresh, knitted, knitted / fresh)
    row("Its floor", floors[0], knitted, knitted / floors[0])
    row("`week11` after editing one scenario", edited, knitted, knitted / edited)
    row("`crossexam check`, two models, to HTML", checked, reported, reported / checked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["analyses", "groups", "plug-in", "pages"]
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--kinds", nargs="+", default=list(DRAW), choices=DRAW)
    parser.add_argument("--seed", type=int, default=1, help="of the inputs")
    parser.add_argument("--runs", type=int, default=3, help="of the pages")
    args = parser.parse_args()
    peers.install()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        inputs = [make(k, *SIZES[s], scratch, args.seed) for k in args.kinds for s in args.sizes]
        grouped = [make_grouped(kind, scratch, args.seed) for kind in GROUPED]
        if "analyses" in args.parts:
            summaries(analyses("Independent rows, in process (seconds)", inputs, True), scratch)
        if "groups" in args.parts:
            analyses("Grouped rows, in process (seconds)", grouped, False)
            plug_ins(grouped)
        if "plug-in" in args.parts:
            plug_ins(inputs)
        if "pages" in args.parts:
            pages(scratch, args.runs)
    sys.exit("\n".join(DISAGREEMENTS) or None)
