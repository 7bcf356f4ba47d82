# From results to pages: figures -> Jinja -> Quarto -> the site.
# A `sheet` is one copy of a page, such as reports/week11 or instructor/autumn/week11.
import re

from crossexam.pages import jobs, plan, shelf

with plain_errors():
    SHEETS = {sheet.path: sheet for sheet in plan.sheets(CONFIG)}
    PAGE_FILES = jobs.targets(CONFIG, [*SHEETS.values()])
    for path, value in jobs.jobs(CONFIG, [*SHEETS.values()]).items():
        settings(path, value)
    if MAIN and not DRY_RUN:
        shelf.protect(PAGE_FILES)
        shelf.sweep(PAGE_FILES)

TARGETS += PAGE_FILES


wildcard_constraints:
    sheet="|".join(map(re.escape, SHEETS)) or "(?!)",
    folder="(reports|instructor)(/[^/]+)?",
    figure=r"[^/.]+",


def results_shown(wildcards):
    parts = SHEETS[wildcards.sheet].filled
    return [
        *(f"{part.folder}/summary.json" for part in parts),
        *(f"{part.folder}/data.pickle" for part in parts if not part.is_study),
        *(part.figure_file(name) for part in parts for name in part.figures),
    ]


rule figures:
    localrule: True
    input:
        settings="results/{scenario}/figures/{figure}.settings.json",
        results=lambda wildcards: artifacts(wildcards.scenario),
    output:
        pictures="results/{scenario}/figures/{figure}.json",
    threads: threads_for
    run:
        step("figures", wildcards, threads, **input, **output)


rule study_figures:
    localrule: True
    input:
        settings="results/_studies/{study}/figures/{figure}.settings.json",
        results="results/_studies/{study}/summary.json",
    output:
        pictures="results/_studies/{study}/figures/{figure}.json",
    run:
        step("figures", wildcards, threads, **input, **output)


rule write_page:
    localrule: True
    input:
        settings="results/_pages/{sheet}.write.json",
        results=results_shown,
    output:
        text="results/_pages/{sheet}.text.json",
    run:
        step("write_page", wildcards, threads, settings=input.settings, **output)


rule render_pdf:
    localrule: True
    input:
        settings="results/_pages/{sheet}.pdf.json",
        text="results/_pages/{sheet}.text.json",
    output:
        pdf="{sheet}.pdf",
    run:
        step("render_pdf", wildcards, threads, **input, **output)


rule render_html:
    localrule: True
    input:
        settings="results/_pages/{sheet}.html.json",
        text="results/_pages/{sheet}.text.json",
    output:
        body="results/_pages/{sheet}.body.json",
    run:
        step("render_html", wildcards, threads, **input, **output)


rule web_page:
    localrule: True
    input:
        settings=lambda wildcards: f"results/_pages/{SHEETS[wildcards.sheet].folder}/index.site.json",
        body="results/_pages/{sheet}.body.json",
    output:
        page="{sheet}.html",
    run:
        step("web_page", wildcards, threads, **input, **output)


rule index:
    localrule: True
    input:
        settings="results/_pages/{folder}/index.site.json",
    output:
        page="{folder}/index.html",
    run:
        step("index", wildcards, threads, **input, **output)
