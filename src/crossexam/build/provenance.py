"""Beside each output, a record of the params, code and inputs that made it.

Snakemake's own metadata does not travel with results/, and is dropped when a job fails. In both
cases its `params` trigger would take old results as up to date.
"""

import hashlib
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from crossexam import store
from crossexam.build import SCRIPTS

PACKAGE = Path(__file__).parents[1]
PRESENTATION = ("figures", "pages", "assignments", "build", "cli")  # no number depends on these
# The libraries whose upgrade could change a number, a figure or a page.
LIBRARIES = (
    "numpy", "scipy", "pandas", "formulaic", "matplotlib", "jinja2", "pygments",
    "pyarrow", "charset-normalizer", "python-calamine", "pyreadstat", "rdata", "xarray", "h5netcdf",
)  # fmt: skip
CHANGED = ".snakemake/params_changed"  # an input of every job whose record does not hold
FUTURE = 2**31 - 1
CLOCK_SLACK = 300  # seconds by which a file server's clock may be ahead


def date_ahead() -> None:
    """Make CHANGED newer than any output. A job dates it back, and the build's end ahead again."""
    Path(CHANGED).write_text(str(time.time()))  # new content too, in case Snakemake compares that
    os.utime(CHANGED, (FUTURE, FUTURE))


def is_dated_ahead() -> bool:
    return os.path.exists(CHANGED) and os.path.getmtime(CHANGED) == FUTURE


def code_versions() -> tuple[str, str]:
    """Two hashes of Python, the libraries and our code: what numbers rest on, and all of it."""
    versions = [found.version for name in LIBRARIES for found in distributions(name=name)]
    numbers = [str(sys.version_info[:2]), *versions]
    pages: list[str] = []
    for source in sorted(PACKAGE.rglob("*.py")):
        layer = source.relative_to(PACKAGE).parts[0]
        if layer != "workflow":
            (pages if layer in PRESENTATION else numbers).append(store.digest(source))
    numbers += [store.digest(script) for script in sorted(SCRIPTS.glob("*.py"))]
    return store.fingerprint(repr(numbers)), store.fingerprint(repr(numbers + pages))


@contextmanager
def recording(outputs: list[str], inputs: Iterable[str], params: Mapping) -> Iterator[None]:
    """The records are blank while the job runs, so one that fails or is killed is run again."""
    record = {
        "params": {name: hashed(value) for name, value in params.items()},
        "inputs": {file: store.fingerprint(read_record(file)) for file in inputs},
    }
    for output in outputs:
        store.write(record_of(output), b"")
    yield
    for output in outputs:
        store.save_json(record_of(output), record | {"size": os.path.getsize(output)})


def is_current(output: str, params: Mapping, matters: Callable[[str], bool]) -> bool:
    """Whether the file is whole, and made from these params and the inputs as they now are.

    `matters` is asked about each param that has changed.
    """
    try:
        record, found = json.loads(read_record(output)), os.stat(output)
    except (OSError, ValueError):
        return False
    changed = {name for name in params if record["params"].get(name) != hashed(params[name])}
    return (
        found.st_size == record["size"]
        and found.st_mtime < time.time() + CLOCK_SLACK  # Snakemake refuses inputs from the future
        and all(store.fingerprint(read_record(file)) == x for file, x in record["inputs"].items())
        and not any(map(matters, changed))
    )


def record_of(output: str) -> Path:
    """Folders of pages are for publishing, so their records are kept under results/."""
    path = Path(output if output.startswith("results/") else f"results/_pages/{output}")
    return path.with_name(f".{path.name}.record")


def read_record(output: str) -> str:
    record = record_of(output)
    return record.read_text("utf-8", errors="replace") if record.exists() else ""


def hashed(value: Any) -> str:
    store.dump(value, content := io.BytesIO())
    return hashlib.sha256(content.getbuffer()).hexdigest()[:16]
