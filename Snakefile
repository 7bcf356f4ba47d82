# The recipe: data -> fit -> replicate -> test quantities -> compare -> figures -> pages.
# Your own choices go in config.yaml; nothing here needs editing.
from pathlib import Path

ROOT = Path(str(workflow.current_basedir))
TARGETS = []


include: "rules/common.smk"
include: "rules/scenarios.smk"
include: "rules/studies.smk"
include: "rules/pages.smk"


rule all:
    default_target: True
    input:
        TARGETS,
