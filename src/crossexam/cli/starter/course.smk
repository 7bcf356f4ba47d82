# Your choices go in config.yaml. The rules come from the installed crossexam.
from crossexam.build import SNAKEFILE


include: SNAKEFILE


rule everything:
    default_target: True
    input:
        rules.all.input,
