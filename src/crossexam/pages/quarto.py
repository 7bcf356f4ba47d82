"""Find Quarto, or else install it once for this user."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from crossexam import store
from crossexam.build.console import say
from crossexam.errors import UserError

OLDEST = (1, 9)  # the first whose Typst writes tagged PDFs
WANTED = "quarto 1.9.*"
BY_HAND = "Install Quarto 1.9 or later from https://quarto.org, then run the command again."


@cache
def find_quarto() -> tuple[str, ...]:
    """The command that runs Quarto. It is only looked for when a page has to be rendered."""
    if (found := shutil.which("quarto")) and _version(found) >= OLDEST:
        return (found,)
    if os.name == "nt":
        raise UserError(BY_HAND)
    folder = user_cache_path("crossexam") / "quarto-1.9"
    activation = folder / "activate.sh"  # written last, so it marks a complete installation
    if not activation.exists():
        with FileLock(f"{folder}.lock"):
            if not activation.exists():
                say(f"Installing Quarto from conda-forge into {folder}. This happens once.")
                _install(folder, activation)
    return ("bash", "-c", '. "$0" && exec quarto "$@"', str(activation))


def _version(program: str) -> tuple[int, ...]:
    """Quarto's launcher answers this from a file, in a few milliseconds."""
    answer = subprocess.run([program, "--version"], capture_output=True, errors="replace").stdout
    found = re.match(r"(\d+)\.(\d+)", answer)
    return tuple(map(int, found.groups())) if found else ()


def _install(folder: Path, activation: Path) -> None:
    import asyncio

    import rattler
    from rattler.shell import ActivationVariables, Shell, activate

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [WANTED], virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    shutil.rmtree(folder, ignore_errors=True)  # what a killed attempt left
    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no base class
        reason = str(error).partition("\n")[0]
        raise UserError(f"Quarto could not be installed ({reason}). {BY_HAND}") from None
    script = activate(folder, ActivationVariables(), Shell.bash).script
    # conda's own value for this names a missing file, which leaves Quarto a slower parser.
    store.write(activation, f'{script}\nexport QUARTO_DENO_DOM="$DENO_DOM_PLUGIN"\n'.encode())
