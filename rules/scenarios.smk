# From one scenario's data to its summary.json. Each step keeps its result in results/NAME.
from crossexam.build.shares import scenario_shares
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


for name, scenario in CONFIG.scenarios.items():
    record(scenario_shares(f"results/{name}", scenario), NUMBERS_CODE)
    if "@" not in name:  # an edition's copy is built only if a page shows it
        TARGETS += [*artifacts(name), f"results/{name}/table.pickle"]


rule data:
    input:
        settings=[f"{SCENARIO}/data.settings", f"{SCENARIO}/rows.settings"],
    output:
        table=f"{SCENARIO}/table.pickle",
        data=f"{SCENARIO}/data.pickle",
        columns=f"{SCENARIO}/columns.json",
    run:
        step("data", wildcards, threads, **input, **output)


rule fit:
    input:
        settings=f"{MODEL}/fit.settings",
        data=rules.data.output.data,
    output:
        fit=f"{MODEL}/fit.pickle",
    threads: threads_for
    run:
        step("fit", wildcards, threads, **input, **output)


rule replicate:
    input:
        settings=f"{SCENARIO}/replicate.settings",
        fit=rules.fit.output.fit,
    output:
        replicates=f"{MODEL}/replicates.pickle",
    threads: threads_for
    run:
        step("replicate", wildcards, threads, **input, **output)


rule quantities:
    input:
        settings=f"{MODEL}/quantities.settings",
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
        settings=f"{SCENARIO}/score.settings",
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
        settings=f"{SCENARIO}/compare.settings",
        table=rules.data.output.table,
        data=rules.data.output.data,
    output:
        summary=f"{SCENARIO}/summary.json",
    run:
        step("compare", wildcards, threads, **input, **output)
