# From one scenario's data to its summary.json. Each step keeps its result in results/NAME.
from crossexam.build.params import rows_may_differ, simulation_params, without_wording
from crossexam.store import MODEL_PARTS

SCENARIO = "results/{scenario}"
MODEL = "results/{scenario}/models/{model}"
SCENARIOS = {name: without_wording(scenario) for name, scenario in CONFIG.scenarios.items()}


def scenario_of(wildcards):
    return SCENARIOS[wildcards.scenario]


def model_of(wildcards):
    return scenario_of(wildcards).models[wildcards.model]


def checklist_of(wildcards):
    return scenario_of(wildcards).checklist(model_of(wildcards))


def model_files(name):
    models = SCENARIOS[name].models
    return [f"results/{name}/models/{m}/{part}.pickle" for m in models for part in MODEL_PARTS]


def repair_file(name):
    return [f"results/{name}/repair.pickle"] if SCENARIOS[name].repair else []


def artifacts(name):
    """Every file that holds a scenario's results."""
    files = [f"results/{name}/summary.json", f"results/{name}/data.pickle"]
    return [*files, *model_files(name), *repair_file(name)]


def other_rows(wildcards):
    columns = f"results/{wildcards.scenario}/columns.json"
    return rows_may_differ(columns, scenario_of(wildcards).models.values())


def threads_for(wildcards):
    """Small models run side by side. Large ones take up to four cores each, to spare memory."""
    data = Path("results", wildcards.scenario, "data.pickle")
    return 4 if data.exists() and data.stat().st_size > 250_000 else 1


for name in SCENARIOS:
    if "@" not in name:  # an edition's copy is built only if a page shows it
        TARGETS += [*artifacts(name), f"results/{name}/table.pickle"]


rule data:
    input:
        if_changed("data", models=other_rows),
    output:
        table=f"{SCENARIO}/table.pickle",
        data=f"{SCENARIO}/data.pickle",
        columns=f"{SCENARIO}/columns.json",
    params:
        source=lambda w: scenario_of(w).data,
        simulation=lambda w: simulation_params(scenario_of(w)),
        models=lambda w: list(scenario_of(w).models.values()),
        checksums=lambda w: checksums(scenario_of(w).data.file),
    run:
        run_script("data", input, output, params, wildcards, threads)


rule fit:
    input:
        if_changed("fit"),
        data=rules.data.output.data,
    output:
        fit=f"{MODEL}/fit.pickle",
    params:
        spec=lambda w: model_of(w).model_copy(update={"checks": {}}),
        seed=lambda w: scenario_of(w).seed,
        checksums=lambda w: checksums(model_of(w).fitted),
    threads: threads_for
    run:
        run_script("fit", input, output, params, wildcards, threads)


rule replicate:
    input:
        if_changed("replicate"),
        fit=rules.fit.output.fit,
    output:
        replicates=f"{MODEL}/replicates.pickle",
    params:
        draws=lambda w: scenario_of(w).draws,
        how_many=lambda w: scenario_of(w).replicates,
    threads: threads_for
    run:
        run_script("replicate", input, output, params, wildcards, threads)


rule quantities:
    input:
        if_changed("quantities"),
        data=rules.data.output.data,
        fit=rules.fit.output.fit,
        replicates=rules.replicate.output.replicates,
    output:
        checks=f"{MODEL}/checks.pickle",
    params:
        checklist=checklist_of,
        checksums=lambda w: checksums(*(c.file for c in checklist_of(w).checks.values())),
    threads: threads_for
    run:
        run_script("quantities", input, output, params, wildcards, threads)


rule score:
    input:
        if_changed("score"),
        data=rules.data.output.data,
        fit=rules.fit.output.fit,
    output:
        scores=f"{MODEL}/scores.pickle",
    params:
        validation=lambda w: scenario_of(w).validation,
    threads: threads_for
    run:
        run_script("score", input, output, params, wildcards, threads)


rule repair:
    input:
        if_changed("repair"),
        lambda w: model_files(w.scenario),
        data=rules.data.output.data,
    output:
        repair=f"{SCENARIO}/repair.pickle",
    params:
        scenario=scenario_of,
    threads: threads_for
    run:
        run_script("repair", input, output, params, wildcards, threads)


rule compare:
    input:
        if_changed("compare"),
        lambda w: model_files(w.scenario),
        lambda w: repair_file(w.scenario),
        table=rules.data.output.table,
        data=rules.data.output.data,
    output:
        summary=f"{SCENARIO}/summary.json",
    params:
        names=lambda w: list(scenario_of(w).models),
        repaired=lambda w: scenario_of(w).repair,
    run:
        run_script("compare", input, output, params, wildcards, threads)
