"""Step 5: score how well one model predicts rows that it has not seen."""

from crossexam import store
from crossexam.compare.scoring import score_model
from crossexam.config.scenario import Validation


def main(validation: Validation, data: str, fit: str, scores: str) -> None:
    store.save(scores, score_model(store.load(fit), store.load(data), validation))
