"""Step 2: fit one model, and draw from its posterior."""

from crossexam import store
from crossexam.config.scenario import ModelSpec
from crossexam.fit.fitting import fit_model


def main(settings: str, data: str, fit: str) -> None:
    given = store.load_json(settings)
    store.save(fit, fit_model(ModelSpec(**given["model"]), store.load(data), given["seed"]))
