"""Get a scenario's table: simulated, typed in, or read from a file.

Its index is the row numbers. Each column is float (NaN for blank) or Categorical. In its `attrs`:

- "dates" names the columns of days since 1970, and "ordered" those with a stored order of levels;
- "faults" has a message for each column that cannot be used, and "labels" the cells as typed
  (line i is row i) of each column whose numbers lose something of them: see rows.column;
- "source" has what a reader of the answer should know of how the table was read.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crossexam import limits
from crossexam.config.scenario import DataSpec
from crossexam.errors import UserError, about, did_you_mean, listed
from crossexam.files import formats
from crossexam.files.columns import (
    DATE,
    Column,
    as_text,
    known_column,
    one_line,
    parsed_column,
    typed_column,
)
from crossexam.files.layout import grid_of, table_in
from crossexam.files.numerals import BLANK, decimal_marks
from crossexam.files.totals import refuse_summaries
from crossexam.simulation.simulate import simulate

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TYPED = {".parquet": formats.read_parquet, ".pq": formats.read_parquet, ".rds": formats.read_rds}
TYPED |= dict.fromkeys([".dta", ".sav", ".zsav"], formats.read_stata_or_spss)
OTHERS = [".rdata", ".rda", ".sas7bdat", ".json", ".numbers", ".pdf", ".docx", ".zip", ".bz2"]
OTHERS += [".xz", ".feather", ".pkl", ".pickle", ".html", ".xml"]

Levels = Mapping[str, Sequence[str]]  # by column


def load_table(
    spec: DataSpec, parameters: dict | None = None, seed: int = 0, *, levels: Levels | None = None
) -> pd.DataFrame:
    """For a file of new rows to predict, `levels` are those that the model was fitted to."""
    if spec.simulate:
        return simulate(spec.simulate, parameters or {}, seed)
    if spec.file is None:
        return _typed_in(spec.values or {}, spec.decimal)
    with about(spec.file):
        try:
            return _read_file(Path(spec.file), spec, levels)
        finally:
            pa.default_memory_pool().release_unused()  # the file's text, several times the table


def is_frame(data: object) -> bool:
    """Of pandas or of Polars, which need not be installed."""
    return isinstance(data, pd.DataFrame) or {"to_arrow", "columns"} <= set(dir(type(data)))


def tidy_table(frame: Any, file: str = "") -> pd.DataFrame:
    limits.check_table(*frame.shape)
    if not isinstance(frame, pd.DataFrame):
        frame = formats.from_arrow(frame.to_arrow())
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)  # a named index is data
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return _table(frame, [typed_column(cells) for _, cells in frame.items()], file)


def _typed_in(values: dict[str, list[Any]], decimal: str | None) -> pd.DataFrame:
    if len({len(cells) for cells in values.values()}) > 1:
        lengths = listed((f"'{name}' has {len(cells)}" for name, cells in values.items()), 20)
        raise UserError(f"Every column needs the same number of values, but {lengths}.")
    text = pd.DataFrame(values, dtype=object).map(as_text, na_action="ignore").astype("str")
    text.index += 1
    marks = decimal_marks(text, decimal, point_is_usual=True)
    return _table(text, [parsed_column(cells, marks) for _, cells in text.items()], "")


def _read_file(path: Path, spec: DataSpec, levels: Levels | None) -> pd.DataFrame:
    from crossexam.files.delimited import read_delimited

    kind = path.suffix.lower()
    with _reading():
        _check_file(path, spec.sheet)
        if kind in TYPED:
            return tidy_table(TYPED[kind](path), path.name)
        if kind in WORKBOOKS:
            rows, facts = formats.read_sheet(path, spec.sheet)
            grid, separator = grid_of([as_text(cell) for cell in row] for row in rows), ""
        else:
            (grid, separator), rows, facts = read_delimited(path), [], {}
    text, skipped = table_in(grid)
    point_is_usual = separator in (",", " ") or text.shape[1] == 1
    marks = decimal_marks(text, spec.decimal, point_is_usual)
    numeric = {i for row in rows for i, cell in enumerate(row) if type(cell) in (float, int)}
    columns = []
    for i, (heading, cells) in enumerate(text.items()):
        if levels and i not in numeric and (known := levels.get(one_line(str(heading)))):
            columns.append(known_column(cells, marks, known))
        elif numeric and i not in numeric and (cells.isin(BLANK) | cells.str.isdigit()).all():
            columns.append(typed_column(cells.mask(cells.isin(BLANK))))  # codes, stored as text
        else:
            columns.append(parsed_column(cells, marks))
    table = _table(text, columns, path.name, **facts, **skipped)
    if levels is None:  # an average row is a fair thing to predict
        refuse_summaries(table)
    return table


def _check_file(path: Path, sheet: str | None) -> None:
    kind = path.suffix.lower()
    if not path.exists():
        beside = [p.name for p in path.parent.glob(f"*{kind}") if p.is_file()]
        hint = f" {did_you_mean(path.name, beside)}" if beside else ""
        raise UserError(f"There is no such file.{hint}")
    if not path.is_file():
        raise UserError("It is not a file.")
    limits.at_most(path.stat().st_size, limits.FILE_BYTES, "bytes")
    if kind in OTHERS:
        raise UserError(f"A {kind} file is not read. Save it as CSV, Excel, Parquet or .rds.")
    if sheet is not None and kind not in WORKBOOKS:
        raise UserError("Only a workbook has sheets. Remove 'sheet'.")


@contextmanager
def _reading() -> Iterator[None]:
    """A library can raise nearly anything at a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", "") or one_line(str(error))[:100] or type(error).__name__
        raise UserError(f"It cannot be read ({cause}). Save it again, or as CSV.") from None


def _table(frame: pd.DataFrame, read: list[Column], file: str, **facts: Any) -> pd.DataFrame:
    if frame.empty:
        raise UserError("The table has no rows of data.")
    columns: dict[str, Column] = {}
    for position, (heading, column) in enumerate(zip(frame.columns, read, strict=True)):
        if (name := one_line(str(heading))) in columns:
            columns[name] = columns[name]._replace(fault="is there twice. Rename one of them.")
        elif name or (position and not pd.isna(column.values).all()):  # the first holds row names
            columns.setdefault(name or f"V{position + 1}", column)
    table = pd.DataFrame({name: c.values for name, c in columns.items()}, frame.index, copy=False)
    table.columns = table.columns.astype(object)  # quicker to look up than Arrow's strings
    start = f"In {file}, column" if file else "Column"
    facts["units"] = {name: c.unit for name, c in columns.items() if c.unit}
    attrs = {
        "dates": [name for name, c in columns.items() if c.unit == DATE],
        "ordered": [name for name, c in columns.items() if c.ordered],
        "faults": {name: f"{start} '{name}' {c.fault}" for name, c in columns.items() if c.fault},
        "labels": {name: c.labels for name, c in columns.items() if c.labels},
        "source": {key: fact for key, fact in facts.items() if fact},
    }
    table.attrs = {key: value for key, value in attrs.items() if value}
    return table
