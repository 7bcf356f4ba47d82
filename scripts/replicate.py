"""Step 3: simulate new data sets from the fitted model."""

from crossexam import store
from crossexam.replicate import replicate


def main(settings: str, fit: str, replicates: str) -> None:
    given = store.load_json(settings)
    store.save(replicates, replicate(store.load(fit), given["draws"], given["count"]))
