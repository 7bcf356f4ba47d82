# A study repeats a scenario over a grid. Each job is one batch of repetitions at one point.
from crossexam.build.settings import fingerprint
from crossexam.build.shares import study_share
from crossexam.study import BATCH, grid_points

STUDY = "results/_studies/{study}"
BATCHES = {}


def record_study(name, study):
    """A point's folder is named after its values, so a longer grid leaves the others alone."""
    home, points, batches = STUDY.format(study=name), grid_points(study), []
    scenario = CONFIG.scenarios[study.scenario]
    spans = [(i, min(i + BATCH, study.repetitions)) for i in range(0, study.repetitions, BATCH)]
    for point in points:
        place = f"{home}/points/{fingerprint(sorted(point.items()))}"
        settings(f"{place}/settings.json", study_share(scenario, point), NUMBERS_CODE)
        batches.append([f"{place}/{start}-{stop}.json" for start, stop in spans])
    settings(f"{home}/settings/study.json", {"points": points, "batches": batches}, NUMBERS_CODE)
    return [file for files in batches for file in files]


for name, study in CONFIG.studies.items():
    with plain_errors():
        BATCHES[name] = record_study(name, study)
    TARGETS += [f"results/_studies/{name}/summary.json", *BATCHES[name]]

if MAIN and not DRY_RUN:
    # A removed study's batches stay: they may have taken hours, and it may be put back.
    for summary in Path("results/_studies").glob("*/summary.json"):
        if summary.parent.name not in CONFIG.studies:
            summary.unlink()


rule study_batch:
    input:
        settings=f"{STUDY}/points/{{point}}/settings.json",
    output:
        outcomes=STUDY + r"/points/{point}/{start,\d+}-{stop,\d+}.json",
    priority: -1  # the other pages, and any mistake in them, need not wait for a study
    run:
        span = {"start": wildcards.start, "stop": wildcards.stop}
        step("study_batch", wildcards, threads, **span, **input, **output)


rule study_summary:
    input:
        lambda wildcards: BATCHES[wildcards.study],
        settings=f"{STUDY}/settings/study.json",
    output:
        summary=f"{STUDY}/summary.json",
    localrule: True
    run:
        step("study_summary", wildcards, threads, **input, **output)
