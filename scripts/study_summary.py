"""Count, at each point of a study's grid, how often checks failed and models were chosen."""

from crossexam import store
from crossexam.study import summarise_study


def main(settings: str, summary: str) -> None:
    given = store.load_json(settings)
    outcomes = [[o for file in files for o in store.load_json(file)] for files in given["batches"]]
    store.save_json(summary, summarise_study(given["points"], outcomes))
