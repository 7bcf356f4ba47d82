# From one scenario's data to its summary.json. Each step keeps its result in results/NAME.
from crossexam.build.shares import formulas_share, same_rows, scenario_shares
from crossexam.store import MODEL_PARTS

SCENARIO = "results/{scenario}"
MODEL = "results/{scenario}/models/{model}"


def model_files(name):
    models = CONFIG.scenarios[name].models
    return [f"results/{name}/models/{m}/{part}.pickle" for m in models for part in MODEL_PARTS]


def artifacts(name):
    """Every file that holds a scenario's results."""
    return [f"results/{name}/summary.json", f"results/{name}/data.pickle", *model_files(name)]


def threads_for(wildcards):
    """Small models run side by side. Large ones take up to four cores each, to spare memory."""
    data = Path("results", wildcards.scenario, "data.pickle")
    return min(CORES, 4) if data.exists() and data.stat().st_size > 250_000 else 1


def record_scenario(name, scenario):
    home = Path("results", name)
    for file, share in scenario_shares(scenario):
        settings(home / file, share, NUMBERS_CODE)
    formulas = formulas_share(scenario)
    settings(home / "settings/formulas.json", formulas, NUMBERS_CODE, not same_rows(home, formulas))


for name, scenario in CONFIG.scenarios.items():
    if "@" not in name:  # an edition's copy is built only if a page shows it
        TARGETS += [*artifacts(name), f"results/{name}/table.pickle"]
    if MAIN:
        with plain_errors():
            record_scenario(name, scenario)
        if not DRY_RUN:
            folder.discard_others(f"results/{name}/models", scenario.models, "settings/fit.json")

if MAIN and not DRY_RUN:
    folder.discard_others("results", CONFIG.scenarios, "settings/formulas.json")


rule data:
    input:
        settings=f"{SCENARIO}/settings/data.json",
        formulas=f"{SCENARIO}/settings/formulas.json",
    output:
        table=f"{SCENARIO}/table.pickle",
        data=f"{SCENARIO}/data.pickle",
        blanks=f"{SCENARIO}/blanks.json",
    run:
        step("data", wildcards, threads, **input, **output)


rule fit:
    input:
        settings=f"{MODEL}/settings/fit.json",
        data=rules.data.output.data,
    output:
        fit=f"{MODEL}/fit.pickle",
    threads: threads_for
    run:
        step("fit", wildcards, threads, **input, **output)


rule replicate:
    input:
        settings=f"{SCENARIO}/settings/replicate.json",
        fit=rules.fit.output.fit,
    output:
        replicates=f"{MODEL}/replicates.pickle",
    threads: threads_for
    run:
        step("replicate", wildcards, threads, **input, **output)


rule quantities:
    input:
        settings=f"{MODEL}/settings/quantities.json",
        data=rules.data.output.data,
        fit=rules.fit.output.fit,
        replicates=rules.replicate.output.replicates,
    output:
        checks=f"{MODEL}/checks.pickle",
    threads: threads_for
    run:
        step("quantities", wildcards, threads, **input, **output)


rule score:
    input:
        settings=f"{SCENARIO}/settings/score.json",
        data=rules.data.output.data,
        fit=rules.fit.output.fit,
    output:
        scores=f"{MODEL}/scores.pickle",
    threads: threads_for
    run:
        step("score", wildcards, threads, **input, **output)


rule compare:
    input:
        lambda wildcards: model_files(wildcards.scenario),
        settings=f"{SCENARIO}/settings/compare.json",
        table=rules.data.output.table,
        data=rules.data.output.data,
    output:
        summary=f"{SCENARIO}/summary.json",
    run:
        step("compare", wildcards, threads, **input, **output)
