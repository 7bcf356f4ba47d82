"""`crossexam init`: a folder that holds only what an instructor would edit."""

import json
import shlex
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from crossexam import store
from crossexam.build import WORKFLOW
from crossexam.config.load import load_config
from crossexam.errors import listed

STARTER = Path(__file__).with_name("starter")


def run(folder: Path) -> None:
    kept = add_missing(folder, runnable_folder() | course_files())
    if kept:
        print(f"Kept as they were: {listed(kept, most=10)}")
    print(f"Your course is ready. Build it with:\n  cd {shlex.quote(str(folder))} && snakemake")


def runnable_folder() -> dict[str, bytes]:
    """What makes a bare `snakemake` work."""
    return {
        "Snakefile": (STARTER / "course.smk").read_bytes(),
        ".gitignore": (STARTER / "gitignore").read_bytes(),
        **shipped("profiles/default/config.yaml"),
    }


def course_files() -> dict[str, bytes]:
    from crossexam.pages.starter import starter_text

    files = shipped("config.yaml") | shipped("data/*") | shipped("profiles/slurm/config.yaml")
    pages = load_config([WORKFLOW / "config.yaml"]).pages.values()
    for lesson in {page.template for page in pages} - {"analysis", "study"}:
        files[f"templates/{lesson}.qmd.j2"] = starter_text(lesson).encode()
    origin = json.loads(distribution("crossexam").read_text("direct_url.json") or "{}")
    action = (STARTER / "publish.yml").read_text().replace("SOURCE_HERE", public_source(origin))
    return files | {".github/workflows/publish.yml": action.encode()}


def shipped(pattern: str) -> dict[str, bytes]:
    return {p.relative_to(WORKFLOW).as_posix(): p.read_bytes() for p in WORKFLOW.glob(pattern)}


def public_source(origin: dict) -> str:
    """Where pip got this copy, unless that is a local path or may hold a password."""
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or "@" in url.netloc or url.query:
        return ""
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{url.geturl()}@{vcs['commit_id']}"
    return url.geturl()


def add_missing(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files that are not there, and return the names of those that are."""
    kept = [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]
    for name in files.keys() - kept:
        store.write(folder / name, files[name])
    return kept
