"""The data, for a listing that cannot simulate them."""

from collections.abc import Iterator

from crossexam.data.rows import columns_used
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.results import Results

MOST_ROWS = 200  # beyond this a listing reads a file


@kind
def columns(results: Results, names: Names) -> Iterator[Plot]:
    """Each column that a model uses: whether its median halves it, and its values if few."""
    data, specs = results.data, [model.fit.spec for model in results.models.values()]
    for name in columns_used(specs, data.columns.tolist()):
        cells = data[name].tolist() if len(data) <= MOST_ROWS else None
        halves = data[name].dtype.kind == "f" and data[name].median() > data[name].min()
        yield Plot(name, None, {"halves": bool(halves), "cells": cells})
