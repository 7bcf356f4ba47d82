# From results to pages: figures -> Jinja -> Quarto -> the site.
# The wildcard `page` is one variant of a page, such as reports/week11 or instructor/autumn/week11.
from crossexam.build.pages import figure_params, page_values, site_values, targets, templates
from crossexam.pages import plan, theme

PAGE = "results/_pages/{page}"

with plain_errors():
    VARIANTS = plan.variants(CONFIG)
    PAGES = {variant.path: variant for variant in VARIANTS}
    COMPUTED = {job.output: job for variant in VARIANTS for job in variant.computed.values()}
    FIGURES = figure_params(VARIANTS)
    PAGE_FILES = targets(CONFIG, VARIANTS)
    if CALL.builds:
        styles = [re.sub(r"\.qmd$", "-files/page.css", f) for f in PAGE_FILES if f.endswith(".qmd")]
        folder.refuse_to_overwrite(PAGE_FILES + styles)

TARGETS += PAGE_FILES


def figure_of(wildcards):
    home = STUDY if "study" in wildcards.keys() else SCENARIO
    return FIGURES[f"{home}/figures/{{figure}}.pickle".format(**wildcards)]


def computation_of(wildcards):
    return COMPUTED[f"results/_pages/computed/{wildcards.job}.pickle"]


def template_checksums(wildcards):
    with plain_errors():
        return checksums(*templates(PAGES[wildcards.page], wildcards.format))


wildcard_constraints:
    format="html|pdf|slides|qmd",
    page=one_of(PAGES),
    folder="(reports|instructor)(/[^/]+)?",
    figure=r"[^/.]+",


localrules: figures, study_figures, compute, write_page, render_pdf, render_html, web_page, index
localrules: render_slides, export_page


rule figures:
    input:
        if_changed("figures"),
        lambda w: artifacts(w.scenario),
    output:
        pictures=f"{SCENARIO}/figures/{{figure}}.pickle",
    params:
        request=lambda w: figure_of(w)["request"],
        names=lambda w: figure_of(w)["names"],
        version=CODE,
    threads: threads_for
    run:
        run_script("figures", input, output, params, wildcards, threads)


rule study_figures:
    input:
        if_changed("study_figures"),
        f"{STUDY}/summary.json",
    output:
        pictures=f"{STUDY}/figures/{{figure}}.pickle",
    params:
        request=lambda w: figure_of(w)["request"],
        names=lambda w: figure_of(w)["names"],
        version=CODE,
    run:
        run_script("figures", input, output, params, wildcards, threads)


rule compute:
    input:
        if_changed("compute"),
        lambda w: artifacts(part.name) if (part := computation_of(w).part) else [],
    output:
        value="results/_pages/computed/{job}.pickle",
    params:
        job=computation_of,
        checksums=lambda w: checksums(*computation_of(w).files),
        version=CODE,
    run:
        run_script("compute", input, output, params, wildcards, threads)


rule write_page:
    input:
        if_changed("write_page"),
        lambda w: [file for part in PAGES[w.page].filled for file in part.files],
        lambda w: [job.output for job in PAGES[w.page].computed.values()],
    output:
        source=f"{PAGE}.{{format}}.source.pickle",
    params:
        variant=lambda w: PAGES[w.page],
        format=lambda w: w.format,
        values=lambda w: page_values(CONFIG, PAGES[w.page], w.format),
        code=CODE,
        checksums=template_checksums,
    run:
        run_script("write_page", input, output, params, wildcards, threads)


rule render_pdf:
    input:
        if_changed("render_pdf"),
        source=f"{PAGE}.pdf.source.pickle",
    output:
        pdf="{page}.pdf",
    params:
        checksums=lambda w: checksums(*theme.quarto_files("pdf").values()),
    run:
        run_script("render_pdf", input, output, params, wildcards, threads)


rule render_html:
    input:
        if_changed("render_html"),
        source=f"{PAGE}.html.source.pickle",
    output:
        body=f"{PAGE}.body.pickle",
    params:
        checksums=lambda w: checksums(*theme.quarto_files("html").values()),
    run:
        run_script("render_html", input, output, params, wildcards, threads)


rule render_slides:
    input:
        if_changed("render_slides"),
        source=f"{PAGE}.slides.source.pickle",
    output:
        slides="{page}-slides.html",
    wildcard_constraints:
        page=one_of(p for p in PAGES if PAGES[p].output("slides") and f"{p}-slides" not in PAGES),
    params:
        checksums=lambda w: checksums(*theme.quarto_files("slides").values()),
    run:
        run_script("render_slides", input, output, params, wildcards, threads)


rule export_page:
    input:
        if_changed("export_page"),
        source="results/_pages/reports/{name}.qmd.source.pickle",
    output:
        qmd="export/{name}.qmd",
        style="export/{name}-files/page.css",
    params:
        accent=theme.readable(CONFIG.theme.accent),
        checksums=lambda w: checksums(*theme.web_files()),
    run:
        run_script("export_page", input, output, params, wildcards, threads)


rule web_page:
    input:
        if_changed("web_page"),
        body=rules.render_html.output.body,
    output:
        page="{page}.html",
    params:
        values=lambda w: site_values(CONFIG, VARIANTS, PAGES[w.page].folder),
        checksums=lambda w: checksums(*theme.web_files()),
    run:
        run_script("web_page", input, output, params, wildcards, threads)


rule index:
    input:
        if_changed("index"),
    output:
        page="{folder}/index.html",
    params:
        values=lambda w: site_values(CONFIG, VARIANTS, w.folder),
        checksums=lambda w: checksums(*theme.web_files()),
        version=CODE,
    run:
        run_script("index", input, output, params, wildcards, threads)
