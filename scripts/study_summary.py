"""Count, at each point of a study's grid, how often checks failed and models were chosen."""

from crossexam import store
from crossexam.study import Point, summarise_study


def main(points: list[Point], batches: list[list[str]], summary: str) -> None:
    outcomes = [[each for file in files for each in store.load_json(file)] for files in batches]
    store.save_json(summary, summarise_study(points, outcomes))
