"""`crossexam publish`: reports/ becomes a commit on the remote's gh-pages branch.

The commit is put together in an index of its own, so no branch, staged change or working file
is touched.
"""

import os
import shutil
import subprocess
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from crossexam.build.folder import lock_folder
from crossexam.cli.launch import snakemake
from crossexam.errors import UserError

BRANCH = "refs/heads/gh-pages"
ANONYMOUS = ["-c", "user.name=crossexam", "-c", "user.email=crossexam@example.invalid"]


def run(remote: str) -> None:
    if not Path("config.yaml").exists():
        raise UserError("There is no config.yaml here. Run this in the course's folder.")
    if not shutil.which("git") or remote not in git("remote", check=False).split():
        raise UserError(
            f"Publishing needs a git repository with a remote called {remote}: "
            f"run `git init`, then `git remote add {remote} ADDRESS`."
        )
    lock_folder()
    if not up_to_date():
        raise UserError(
            "Nothing was published: reports/ is out of date, or its last build failed. "
            "Run `snakemake`, then publish again."
        )
    parent = published_commit(remote)
    tree = site_tree(Path("reports"), parent)
    if parent and tree == git("rev-parse", f"{parent}^{{tree}}"):
        print(f"gh-pages on {remote} already has these pages.")
        return
    author = [] if git("config", "user.email", check=False) else ANONYMOUS
    parents = ["-p", parent] if parent else []
    commit = git(*author, "commit-tree", tree, *parents, "-m", "Publish the pages")
    git("push", "--no-follow-tags", remote, f"{commit}:{BRANCH}")
    print(f"Published reports/ to gh-pages on {remote}.")


def up_to_date() -> bool:
    with redirect_stdout(StringIO()) as plan:
        return snakemake("--dry-run") and "\nNothing to be done" in plan.getvalue()


def published_commit(remote: str) -> str:
    commit = git("ls-remote", remote, BRANCH).partition("\t")[0]
    if commit:
        git("fetch", "--no-tags", "--no-write-fetch-head", remote, BRANCH)
    return commit


def site_tree(site: Path, parent: str) -> str:
    """The files exactly as they are, whatever git is set to ignore or convert."""
    files = [
        path
        for path in sorted(site.rglob("*"))
        if path.is_file() and not path.is_symlink() and "/." not in path.as_posix()
    ]
    blobs = git("hash-object", "-w", "--no-filters", "--", *map(str, files)).split()
    entries = {p.relative_to(site).as_posix(): blob for p, blob in zip(files, blobs, strict=True)}
    entries[".nojekyll"] = git("hash-object", "-w", "--stdin")
    # GitHub keeps a site's own domain name in this file.
    if parent and (domain := git("rev-parse", "-q", "--verify", f"{parent}:CNAME", check=False)):
        entries.setdefault("CNAME", domain)
    listing = "".join(f"100644 {blob}\t{name}\0" for name, blob in entries.items())
    with TemporaryDirectory() as scratch:
        index = os.path.join(scratch, "index")
        git("update-index", "-z", "--index-info", given=listing, index=index)
        return git("write-tree", index=index)


def git(*arguments: str, given: str = "", index: str = "", check: bool = True) -> str:
    environment = os.environ | ({"GIT_INDEX_FILE": index} if index else {})
    done = subprocess.run(
        ["git", *arguments], input=given, env=environment, capture_output=True, encoding="utf-8"
    )
    if check and done.returncode:
        raise UserError(f"Nothing was published. Git says:\n{done.stderr.strip()}")
    return done.stdout.strip()
