"""Each step gets its arguments from a small file, which is rewritten only when they change.

So a step is out of date exactly when one of its input files is newer than its output. Unlike
Snakemake's `params`, that holds after a failed or killed build, and without its records.
"""

import io
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

from crossexam import store
from crossexam.build.folder import from_the_future

PACKAGE = Path(__file__).parents[1]
PRESENTATION = ("figures", "pages", "cli")  # no number depends on these
# The libraries whose upgrade could change a number, a figure or a page.
LIBRARIES = (
    "numpy", "scipy", "pandas", "formulaic", "matplotlib", "jinja2", "pygments",
    "pyarrow", "charset-normalizer", "python-calamine", "rdata", "xarray", "h5netcdf",
)  # fmt: skip
REPLACED: dict[Path, tuple[bytes, int]] = {}  # settings files as they were, with their dates


class Share(NamedTuple):
    """All that one step uses of the config, and nothing else, so that an edit reruns little."""

    name: str  # of its settings file
    arguments: dict[str, Any]
    files: Sequence[store.File | None] = ()  # of the user's or the templates', that it reads
    matters: Callable[[], bool] = lambda: True  # whether a change in it calls for a rerun


def code_versions(scripts: Path) -> tuple[str, str]:
    """Two hashes of Python, the libraries and our code: what numbers rest on, and all of it."""
    versions = [found.version for name in LIBRARIES for found in distributions(name=name)]
    numbers = [str(sys.version_info[:2]), *versions]
    pages: list[str] = []
    for source in sorted(PACKAGE.rglob("*.py")):
        layer = source.relative_to(PACKAGE).parts[0]
        if layer != "workflow":
            (pages if layer in PRESENTATION else numbers).append(store.digest(source))
    numbers += [store.digest(script) for script in sorted(scripts.glob("*.py"))]
    return store.fingerprint(repr(numbers)), store.fingerprint(repr(numbers + pages))


def write_settings(share: Share, code: str) -> None:
    # Files count by content, because one that is copied in may be older than the results.
    files = [(Path(file).name, store.digest(file)) for file in share.files if file]
    path, content = Path(f"{share.name}.settings"), io.BytesIO()
    store.dump({"arguments": share.arguments, "files": files, "code": code}, content)
    if not path.exists() or from_the_future(path):
        store.write(path, content.getvalue())
    elif (before := path.read_bytes()) != content.getvalue():
        REPLACED[path] = before, (date := path.stat().st_mtime_ns)
        store.write(path, content.getvalue(), date=None if share.matters() else date)


def restore_settings() -> None:
    """After a look at what another config would do, which must make nothing out of date."""
    for path, (content, date) in REPLACED.items():
        store.write(path, content, date)
