"""What a build needs besides statistics: its folder, its workers and its terminal."""

from pathlib import Path

WORKFLOW = Path(__file__).parents[1] / "workflow"
SNAKEFILE = str(WORKFLOW / "Snakefile")  # a course's own Snakefile includes this one
