"""The examples in the tutorial and in the Python page really run, and say what is quoted."""

import os
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_the_tutorial(project, monkeypatch):
    shutil.copy(ROOT / "data/penguins.csv", project.folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    config, said = project / "penguins-check/config.yaml", ""
    for language, text in blocks("tutorial.md"):
        if language == "sh":
            said = " ".join(project.run(["sh", "-ec", text]).split())
        elif language == "yaml":
            config.write_text(config.read_text(encoding="utf-8") + text, encoding="utf-8")
        else:
            for passage in text.split("…"):
                assert " ".join(passage.split()) in said
    report = (project / "penguins-check/reports/analysis.html").read_text(encoding="utf-8")
    assert re.search(r"Use <code>by_sex</code>", report)


def test_the_python_page(tmp_path, monkeypatch):
    shutil.copy(ROOT / "data/penguins.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in blocks("python.md"):
        if language == "python" and "bambi" not in text:
            exec(text, names)
    assert names["result"].choice == "model_2"
    assert (tmp_path / "residuals.svg").is_file()
