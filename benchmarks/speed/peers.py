"""Install the peers once, and run them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from platformdirs import user_cache_path

from crossexam.pages.quarto import from_conda_forge

HERE = Path(__file__).parent
HOME = Path(os.environ.get("CROSSEXAM_PEERS", user_cache_path("crossexam") / "peers"))
R, PYTHON = HOME / "r" / "bin", HOME / "bambi" / "bin" / "python"
R_PACKAGES = "rstanarm loo dharma bayesplot knitr rmarkdown jsonlite mass lme4 glmmtmb"
CORES = os.cpu_count() or 1
# R's chains and loo() use every core already, and BLAS threads on top would only slow them.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "QUARTO_R": str(R)}


def install():
    if not (R / "Rscript").exists():
        from_conda_forge([f"r-{name}" for name in R_PACKAGES.split()], R.parent)
    if not PYTHON.exists():  # Python 3.11 would get an old Bambi
        from_conda_forge(["python 3.13.*", "pip"], PYTHON.parents[1])
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "bambi", "nutpie"], check=True)


def run(command, folder=None):
    """The command's output, and its seconds from start to finish."""
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout, time.perf_counter() - start


def answer(script, case, last=CORES):
    program = R / "Rscript" if script.endswith(".R") else PYTHON
    printed, whole = run([program, HERE / script, case.path, case.formula, case.family, str(last)])
    return json.loads(printed.splitlines()[-1]) | {"whole": whole}
