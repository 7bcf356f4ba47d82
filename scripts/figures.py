"""Draw one kind of figure for a scenario or a study."""

from pathlib import Path
from typing import Any

from crossexam import store
from crossexam.figures.names import Names
from crossexam.figures.registry import draw
from crossexam.results import Results
from crossexam.summary import Examined


def main(request: dict[str, Any], names: Names, pictures: str) -> None:
    home = Path(pictures).parents[1]
    found = store.load_json(home / "summary.json")
    if "models" in found:  # a study has only its summary
        models = {m: Examined(*store.load_model(home / "models" / m)) for m in found["models"]}
        found = Results(store.load(home / "data.pickle"), models, found)
    store.save(pictures, draw(request.pop("kind"), found, names, **request))
