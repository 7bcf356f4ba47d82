import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Install what pip is given into a new folder, using this environment's dependencies."""

    def install(source):
        target = tmp_path_factory.mktemp("installed")
        options = "--quiet --no-deps --no-build-isolation --no-index --no-compile --target"
        subprocess.run(
            [sys.executable, "-m", "pip", "install", *options.split(), target, source], check=True
        )
        return target

    return install


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", folder], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="session")
def installed(install, dist):
    return install(next(dist.glob("*.whl")))


@pytest.fixture(autouse=True)
def from_the_wheel(installed, monkeypatch):
    """Every command in these tests runs the wheel's copy, not the checkout."""
    monkeypatch.setenv("PYTHONPATH", str(installed))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture(scope="session")
def checked(new_project, installed):
    """A project that `crossexam check` has built in place, and what it printed."""
    project = new_project()
    shutil.copy(ROOT / "data/penguins.csv", project / "my birds.csv")
    formulas = ["body_mass_g ~ flipper_length_mm", "body_mass_g ~ poly(flipper_length_mm, 2)"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(installed))
        project.said = project.crossexam("check", "my birds.csv", *formulas, "--out", ".")
    return project
