"""Running Snakemake on the working directory."""

from contextlib import redirect_stderr
from io import StringIO

from crossexam.build import SNAKEFILE, WORKFLOW


def snakemake(*arguments: str) -> bool:
    """Whether it succeeded. If not, it has said why."""
    from snakemake.cli import args_to_api, parse_args

    ours = ["--snakefile", SNAKEFILE, "--workflow-profile", str(WORKFLOW / "profiles/default")]
    with redirect_stderr(StringIO()):  # it would name the profile
        parser, parsed = parse_args([*arguments, *ours, "--profile", "none"])
    return args_to_api(parsed, parser)
