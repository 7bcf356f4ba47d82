"""Step 1: simulate or read the table, and keep the rows that every model can use."""

from crossexam import store
from crossexam.config.scenario import DataSpec, ModelSpec
from crossexam.data.load import load_table
from crossexam.data.rows import columns_used, shared_rows


def main(settings: str, formulas: str, table: str, data: str, blanks: str) -> None:
    given = store.load_json(settings)
    models = [ModelSpec(**model) for model in store.load_json(formulas)["models"]]
    rows = load_table(DataSpec(**given["data"]), given["parameters"], given["seed"])
    store.save(table, rows)
    store.save(data, shared_rows(rows, columns_used(models, list(rows.columns))))
    store.save_json(blanks, {name: bool(rows[name].isna().any()) for name in rows})
