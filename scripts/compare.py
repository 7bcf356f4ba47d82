"""Step 6: compare the models, choose one, and write down every number."""

from pathlib import Path

from crossexam import store
from crossexam.summary import summarise


def main(settings: str, table: str, data: str, summary: str) -> None:
    folder = Path(summary).parent / "models"
    models = {name: store.load_model(folder / name) for name in store.load_json(settings)["models"]}
    store.save_json(summary, summarise(store.load(table), store.load(data), models))
