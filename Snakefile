# The recipe: data -> fit -> replicate -> test quantities -> compare -> figures -> pages.
# Your own choices go in config.yaml; nothing here needs editing.
TARGETS = []


include: "rules/common.smk"
include: "rules/scenarios.smk"
include: "rules/studies.smk"
include: "rules/pages.smk"
include: "rules/assignments.smk"


rule all:
    default_target: True
    input:
        TARGETS,


onstart:
    if CALL.touches:
        raise SystemExit("--touch would pass old results off as new. Run `snakemake` without it.")
    start_workers(WORKERS, [s for s in sorted(SCRIPTS.glob("*.py")) if s.stem in CONSOLE.due])


onsuccess:
    provenance.date_ahead()
    pages = sorted(CONSOLE.files & {*PAGE_FILES}, key=lambda p: (p != "reports/index.html", p))
    pages = [os.path.relpath(p, CALL.called_from) for p in pages if p.startswith("reports/")]
    CONSOLE.sign_off(f"Done. Open {pages[0]}" if pages else "Done.")
