"""Each step reads its settings from a small file, which is rewritten only when they change.

So a step is out of date exactly when one of its input files is newer than its output. That holds
after a failed or killed build, and needs no record besides the files themselves.
"""

import hashlib
import os
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from crossexam import store
from crossexam.build.folder import from_the_future

PACKAGE = Path(__file__).parents[1]
PRESENTATION = ("figures", "pages", "cli")  # no number depends on these
# The libraries whose upgrade could change a number, a figure or a page.
LIBRARIES = (
    "numpy", "scipy", "pandas", "formulaic", "matplotlib", "jinja2", "pygments",
    "pyarrow", "charset-normalizer", "python-calamine", "rdata", "xarray", "h5netcdf",
)  # fmt: skip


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
    return fingerprint(numbers), fingerprint(numbers + pages)


def fingerprint(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def write_settings(path: store.File, value: dict[str, Any], *, touch: bool = True) -> None:
    """Without `touch`, the file keeps its date, so that the change reruns nothing."""
    path, content = Path(path), store.as_json(to_jsonable_python(value, inf_nan_mode="null"))
    sound = path.exists() and not from_the_future(path)
    if sound and path.read_bytes() == content:
        return
    with store.replacing(path) as stream:
        stream.write(content)
        if sound and not touch:
            stream.flush()
            os.utime(stream.name, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))
