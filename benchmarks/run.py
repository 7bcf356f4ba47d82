"""Time crossexam and its peers side by side, once their answers agree. `make bench` runs this.

The peers are installed on first use, in the user's cache or in $CROSSEXAM_PEERS.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from builds import ROOT, command
from speed import ours, peers
from speed.inputs import DRAW, SIZES, make

from crossexam.pages.quarto import find_quarto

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


def analyses(cases, folder):
    table("Fit, replicates and leave-one-out, in process (seconds)", "Case", "Ours", "rstanarm",
          "Bambi", "Ratio", "With verdicts", "ESS, ours", "ESS, rstanarm")  # fmt: skip
    ratios, scripts = [], []
    for case in cases:
        frame = ours.read(case)
        mine, whole = (ours.timed(work, case, frame) for work in (ours.analysis, ours.everything))
        bambi = peers.answer("bambi_side.py", case)
        stan = peers.answer("rstanarm.R", case) if case.family != "student" else {}
        for peer in filter(None, (bambi, stan)):
            agree(case, "mean", mine["mean"], peer["mean"], 0.15 * mine["sd"])
            agree(case, "sd", mine["sd"], peer["sd"], 0.12 * mine["sd"])
            agree(case, "p_upper", mine["p_upper"], peer["p_upper"], 0.06)
            agree(case, "elpd", mine["elpd"], peer["elpd"], 1)
        ratios.append(min(bambi["seconds"], stan.get("seconds", np.inf)) / mine["seconds"])
        row(case.name, mine["seconds"], stan.get("seconds", ""), bambi["seconds"], ratios[-1],
            whole["seconds"], round(mine["ess"]), round(stan["ess"]) if stan else "")  # fmt: skip
        scripts += [(case, stan)] if stan and len(frame) >= 10_000 else []
    print(f"\nGeometric mean {np.exp(np.log(ratios).mean()):.3g}, least {min(ratios):.3g}.")

    table("`snakemake results/NAME/summary.json` (seconds)", "Case", "Ours", "R script", "Ratio")
    for case, stan in scripts:
        models = {"m": {"formula": case.formula, "family": case.family}}
        project = Path(tempfile.mkdtemp(dir=folder))
        config = {"scenarios": {"s": {"data": {"file": str(case.path)}, "models": models}}}
        (project / "config.yaml").write_text(json.dumps(config))
        seconds = peers.run(command("results/s/summary.json"), project)[1]
        summary = json.loads((project / "results/s/summary.json").read_text())
        agree(case, "elpd", summary["models"]["m"]["elpd"], stan["elpd"], 1)
        row(case.name, seconds, stan["whole"], stan["whole"] / seconds)


def plug_ins(cases, folder, seed):
    table("Plug-in replicates and one check (seconds)", "Case", "Peer", "Ours", "Theirs", "Ratio")
    jobs = [(case, "dharma") for case in cases if case.family != "student"]
    for case, peer in [*jobs, (make("gaussian", 40, 1, folder, seed), "loop")]:
        mine = ours.timed(getattr(ours, peer), case, ours.read(case))
        theirs = peers.answer("plug_in.R", case, peer)
        estimate = mine["estimate"][: len(theirs["estimate"])]
        agree(case, "estimate", estimate, theirs["estimate"], 1e-3 * (1 + np.abs(estimate)))
        if peer == "loop":
            agree(case, "p_upper", mine["p_upper"], theirs["p"], 0.04)
        name = "DHARMa" if peer == "dharma" else "4,000 `lm` fits"
        row(
            case.name, name, mine["seconds"], theirs["seconds"], theirs["seconds"] / mine["seconds"]
        )


def pages(folder):
    table(
        "Pages, start-up included (seconds, median of 3)", "Work", "Ours", "R and Quarto", "Ratio"
    )
    render, times = [*find_quarto(), "render"], []
    week11 = command("reports/week11.html", "reports/week11.pdf")
    formulas = [f"body_mass_g ~ flipper_length_mm{more}" for more in ("", " + species * sex")]
    check = [Path(sys.executable).with_name("crossexam"), "check", "penguins.csv", *formulas]
    for _ in range(3):
        project = Path(tempfile.mkdtemp(dir=folder))
        shutil.copytree(ROOT / "data", project / "data")
        for path in (ROOT / "config.yaml", ROOT / "data/penguins.csv", *peers.HERE.glob("*.qmd")):
            shutil.copy(path, project)
        edit = ["--config", "scenarios={study_hours: {parameters: {sd: 20}}}"]
        commands = [week11, week11 + edit, check, [*render, "week11.qmd"], [*render, "report.qmd"]]
        times.append([peers.run(each, project)[1] for each in commands])
    fresh, edited, checked, knitted, reported = np.median(times, axis=0).tolist()
    row("`week11`, HTML and PDF, from nothing", fresh, knitted, knitted / fresh)
    row("The same after editing one scenario", edited, knitted, knitted / edited)
    row("`crossexam check`, two models, to HTML", checked, reported, reported / checked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["analyses", "plug-in", "pages"])
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--kinds", nargs="+", default=list(DRAW), choices=DRAW)
    parser.add_argument("--seed", type=int, default=1, help="of the inputs")
    args = parser.parse_args()
    peers.install()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        inputs = [make(k, *SIZES[s], scratch, args.seed) for k in args.kinds for s in args.sizes]
        if "analyses" in args.parts:
            analyses(inputs, scratch)
        if "plug-in" in args.parts:
            plug_ins(inputs, scratch, args.seed)
        if "pages" in args.parts:
            pages(scratch)
    sys.exit("\n".join(DISAGREEMENTS) or None)
