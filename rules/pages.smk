# From results to pages: figures -> Jinja -> Quarto -> the site.
# A `sheet` is one copy of a page, such as reports/week11 or instructor/autumn/week11.
from crossexam.pages import jobs, plan, shelf

SHEET = "results/_pages/{sheet}"

with plain_errors():
    SHEETS = {sheet.path: sheet for sheet in plan.sheets(CONFIG)}
    PAGE_FILES = jobs.targets(CONFIG, [*SHEETS.values()])
    record(jobs.page_shares(CONFIG, [*SHEETS.values()], CODE), CODE)
    if MAIN and not DRY_RUN:
        shelf.protect(PAGE_FILES)

TARGETS += PAGE_FILES


wildcard_constraints:
    sheet=one_of(SHEETS),
    folder="(reports|instructor)(/[^/]+)?",
    figure=r"[^/.]+",


localrules: figures, study_figures, write_page, render_pdf, render_html, web_page, index


rule figures:
    input:
        lambda wildcards: artifacts(wildcards.scenario),
        settings=f"{SCENARIO}/figures/{{figure}}.settings",
    output:
        pictures=f"{SCENARIO}/figures/{{figure}}.pickle",
    threads: threads_for
    run:
        step("figures", wildcards, threads, **input, **output)


rule study_figures:
    input:
        f"{STUDY}/summary.json",
        settings=f"{STUDY}/figures/{{figure}}.settings",
    output:
        pictures=f"{STUDY}/figures/{{figure}}.pickle",
    run:
        step("figures", wildcards, threads, **input, **output)


rule write_page:
    input:
        lambda wildcards: [file for part in SHEETS[wildcards.sheet].filled for file in part.files],
        settings=f"{SHEET}.write.settings",
    output:
        text=f"{SHEET}.text.pickle",
    run:
        step("write_page", wildcards, threads, **input, **output)


rule render_pdf:
    input:
        settings="results/_pages/pdf.settings",
        text=rules.write_page.output.text,
    output:
        pdf="{sheet}.pdf",
    run:
        step("render_pdf", wildcards, threads, **input, **output)


rule render_html:
    input:
        settings="results/_pages/html.settings",
        text=rules.write_page.output.text,
    output:
        body=f"{SHEET}.body.pickle",
    run:
        step("render_html", wildcards, threads, **input, **output)


rule web_page:
    input:
        settings=lambda wildcards: f"results/_pages/{SHEETS[wildcards.sheet].folder}/site.settings",
        body=rules.render_html.output.body,
    output:
        page="{sheet}.html",
    run:
        step("web_page", wildcards, threads, **input, **output)


rule index:
    input:
        settings="results/_pages/{folder}/site.settings",
    output:
        page="{folder}/index.html",
    run:
        step("index", wildcards, threads, **input, **output)
