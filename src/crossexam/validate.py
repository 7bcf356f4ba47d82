"""The checks on a config that need the library: formulas, families, priors and quantities."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crossexam.config.load import load_config
from crossexam.config.project import Config


def read_config(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    return load_config(files, overrides)
