"""What the Snakefile needs besides statistics: params, provenance, workers and the terminal."""

from pathlib import Path

WORKFLOW = Path(__file__).parents[1] / "workflow"
SCRIPTS = WORKFLOW / "scripts"
SNAKEFILE = str(WORKFLOW / "Snakefile")  # a course's own Snakefile includes this one
