"""Draw one kind of figure for a scenario or a study."""

from dataclasses import asdict
from pathlib import Path

from crossexam import store
from crossexam.figures.names import Names
from crossexam.figures.registry import draw


def main(settings: str, results: str | list[str], pictures: str) -> None:
    given = store.load_json(settings)
    if isinstance(results, str):  # a study's summary
        found = store.load_json(results)
    else:
        found = store.load_results(Path(pictures).parents[1])
    options = given["request"]
    drawn = draw(options.pop("kind"), found, Names(**given["names"]), **options)
    store.save_json(pictures, [asdict(picture) for picture in drawn.values()])
