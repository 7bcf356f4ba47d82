# An assignment draws a scenario afresh for each student. Its files go to instructor/NAME.
from crossexam.build import handouts
from crossexam.build.params import for_verdicts
from crossexam.errors import UserError, about
from crossexam.pages import sources

ASSIGNMENT = "results/_assignments/{assignment}"
BATCHES = 8  # of students, drawn side by side
ASSIGNED = {}

for name, settings in CONFIG.assignments.items():
    with plain_errors(), about(f"config.yaml: assignments.{name}"):
        ASSIGNED[name] = settings.scenario_in(CONFIG.scenarios)
        if not sources.locate(f"assignments/{settings.template}.j2"):
            raise UserError(f"there is no templates/assignments/{settings.template}.j2.")
    with plain_errors():
        if CALL.builds:
            handouts.refuse_if_edited(Path("instructor", name))
    TARGETS += [f"instructor/{name}/{file}" for file in handouts.BANKS_AND_KEY]


def assignment_of(wildcards):
    return CONFIG.assignments[wildcards.assignment]


def wording_of(wildcards):
    return f"assignments/{assignment_of(wildcards).template}.j2"


def folder_of(wildcards):
    return Path("instructor", wildcards.assignment)


def batches_of(wildcards):
    return [f"{ASSIGNMENT.format(**wildcards)}/{batch}.pickle" for batch in range(BATCHES)]


wildcard_constraints:
    assignment=one_of(CONFIG.assignments),


rule assignment_plan:
    input:
        if_changed("assignment_plan"),
    output:
        plan=f"{ASSIGNMENT}/plan.pickle",
    params:
        assignment=lambda w: assignment_of(w).but(title=None, template="questions"),
        scenario=lambda w: for_verdicts(ASSIGNED[w.assignment]),
        checksums=lambda w: checksums(assignment_of(w).roster, *ASSIGNED[w.assignment].files()),
        version=CODE,
    run:
        run_script("assignment_plan", input, output, params, wildcards, threads)


rule assignment_batch:
    input:
        if_changed("assignment_batch"),
        plan=rules.assignment_plan.output.plan,
    output:
        data=ASSIGNMENT + r"/{batch,\d+}.pickle",
    params:
        name=lambda w: w.assignment,
        scenario=lambda w: for_verdicts(ASSIGNED[w.assignment]),
        batch=lambda w: int(w.batch),
        batches=BATCHES,
    run:
        run_script("assignment_batch", input, output, params, wildcards, threads)


rule assignment:
    input:
        if_changed("assignment", also=lambda w: handouts.data_missing(folder_of(w))),
        batches_of,
    output:
        [f"instructor/{{assignment}}/{file}" for file in handouts.BANKS_AND_KEY],
    params:
        scenario=lambda w: ASSIGNED[w.assignment],
        title=lambda w: assignment_of(w).title or w.assignment,
        template=wording_of,
        folder=folder_of,
        batches=batches_of,
        checksums=lambda w: checksums(*sources.files_used(wording_of(w))),
    localrule: True
    run:
        run_script("assignment", input, output, params, wildcards, threads)
