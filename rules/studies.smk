# A study repeats a scenario over a grid. Each job is one batch of repetitions at one point.
from crossexam.build.settings import Share
from crossexam.build.shares import study_share
from crossexam.store import fingerprint
from crossexam.study import BATCH, grid_points

STUDY = "results/_studies/{study}"
BATCHES = {}

for name, study in CONFIG.studies.items():
    home, points = STUDY.format(study=name), grid_points(study)
    # A point's folder is named after its values, so a longer grid leaves the others alone.
    places = [f"{home}/points/{fingerprint(repr(sorted(point.items())))}" for point in points]
    spans = [(i, min(i + BATCH, study.repetitions)) for i in range(0, study.repetitions, BATCH)]
    batches = [[f"{place}/{start}-{stop}.json" for start, stop in spans] for place in places]
    scenario = CONFIG.scenarios[study.scenario]
    shares = (study_share(f"{place}/point", scenario, at) for place, at in zip(places, points))
    record([*shares, Share(f"{home}/study", {"points": points, "batches": batches})], NUMBERS_CODE)
    BATCHES[name] = [file for files in batches for file in files]
    TARGETS += [f"{home}/summary.json", *BATCHES[name]]


rule study_batch:
    input:
        settings=f"{STUDY}/points/{{point}}/point.settings",
    output:
        outcomes=STUDY + r"/points/{point}/{start,\d+}-{stop,\d+}.json",
    priority: -1  # the other pages, and any mistake in them, need not wait for a study
    run:
        span = {"start": wildcards.start, "stop": wildcards.stop}
        step("study_batch", wildcards, threads, **span, **input, **output)


rule study_summary:
    input:
        lambda wildcards: BATCHES[wildcards.study],
        settings=f"{STUDY}/study.settings",
    output:
        summary=f"{STUDY}/summary.json",
    localrule: True
    run:
        step("study_summary", wildcards, threads, **input, **output)
