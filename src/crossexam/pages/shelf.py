"""The finished files in reports/ and instructor/: put there whole, and removed when unwanted."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from crossexam import store
from crossexam.errors import UserError
from crossexam.pages.plan import PRIVATE, PUBLIC

CACHE = "results/_pages"


def stamp(path: str) -> str:
    """Each file holds this mark of its own place. A user's file, or their copy of ours, doesn't."""
    return f"crossexam-{store.fingerprint(path)}"


def place(path: str, content: bytes) -> None:
    """Written in the cache first, so that not even a killed build leaves half a file here."""
    ready = Path(CACHE, f"{path}.ready")
    store.write(ready, content)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(ready, path)


def sweep(wanted: Collection[str]) -> None:
    """Remove the pages that an earlier config asked for and this one does not."""
    for top in (PUBLIC, PRIVATE):
        for path in [*Path(top).glob("*.*"), *Path(top).glob("*/*.*")]:
            if path.as_posix() not in wanted and _is_ours(path):
                path.unlink()
                with suppress(OSError):  # the folders go too, once they are empty
                    path.parent.rmdir()
                    Path(top).rmdir()


def protect(wanted: Collection[str]) -> None:
    """Snakemake deletes a file before it remakes it, whoever made it."""
    for path in map(Path, wanted):
        if path.exists() and not _is_ours(path):
            raise UserError(
                f"{path} was not made by crossexam, and a page would replace it. "
                "Move or delete it, then run the command again."
            )


def _is_ours(path: Path) -> bool:
    is_page = path.suffix in (".html", ".pdf") and path.is_file()
    return is_page and stamp(path.as_posix()).encode() in path.read_bytes()
