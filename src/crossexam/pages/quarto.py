"""Find Quarto, or else install it once for this user."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from crossexam.errors import UserError

OLDEST = (1, 9)  # the first whose Typst writes tagged PDFs
WANTED = "quarto 1.9.*"
BY_HAND = "Install Quarto 1.9 or later from https://quarto.org, then run the command again."
# conda's activation scripts set these too, but break on a path with a space in it.
PARTS = {
    "QUARTO_DENO": "bin/deno",
    "QUARTO_DENO_DOM": f"lib/deno_dom.{'dylib' if sys.platform == 'darwin' else 'so'}",
    "QUARTO_PANDOC": "bin/pandoc",
    "QUARTO_ESBUILD": "bin/esbuild",
    "QUARTO_TYPST": "bin/typst",
    "QUARTO_DART_SASS": "bin/sass",
    "QUARTO_SHARE_PATH": "share/quarto",
    "QUARTO_CONDA_PREFIX": "",
    "TYPST_PACKAGE_PATH": "share/typst/packages",
    "TYPST_FONT_PATHS": "fonts",
}


@cache
def find_quarto() -> tuple[str, ...]:
    """The command that runs Quarto. It is only looked for when a page has to be rendered."""
    if (found := shutil.which("quarto")) and _version(found) >= OLDEST:
        return (found,)
    if os.name == "nt":
        raise UserError(BY_HAND)
    folder = user_cache_path("crossexam") / "quarto-1.9"
    if not _installed(folder):
        with FileLock(f"{folder}.lock"):
            if not _installed(folder):
                print(f"Installing Quarto from conda-forge into {folder}, once.", file=sys.stderr)
                _install(folder)
    variables = [f"{name}={folder / path}" for name, path in PARTS.items()]
    return ("env", f"PATH={folder / 'bin'}:{os.environ['PATH']}", *variables, "quarto")


def _installed(folder: Path) -> bool:
    """Either file is written last. Version 0.1 wrote the second."""
    return (folder / "installed").exists() or (folder / "activate.sh").exists()


def _version(program: str) -> tuple[int, ...]:
    """Quarto's launcher answers this from a file, in a few milliseconds."""
    answer = subprocess.run([program, "--version"], capture_output=True, errors="replace").stdout
    found = re.match(r"(\d+)\.(\d+)", answer)
    return tuple(map(int, found.groups())) if found else ()


def from_conda_forge(packages: list[str], folder: Path) -> None:
    import asyncio

    import rattler

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(fetch())


def _install(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # what a killed attempt left
    try:
        from_conda_forge([WANTED], folder)
    except Exception as error:  # rattler's errors share no base class
        reason = str(error).partition("\n")[0]
        raise UserError(f"Quarto could not be installed ({reason}). {BY_HAND}") from None
    (folder / "installed").touch()
