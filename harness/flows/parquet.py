"""Reading Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from harness.flows.arrow_tables import to_batch
from harness.flows.batch import Batch
from harness.flows.sizes import check_size, check_width
from harness.flows.sources import side_by_side
from harness.flows.unpacking import Stream, unreadable

_PANDAS_INDEX = "__index_level_"


def read_parquet(path: Path, file: str, stream: Stream) -> Iterator[Batch]:
    """Yield the rows of the Parquet file named `file`, which is `path` or lies inside it."""
    with _arrow_reading(file):
        parquet = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
        names = parquet.schema_arrow.names
    check_width(file, parquet.schema.names)
    # Each cell counts as one byte, which is the least that it takes unpacked.
    check_size(path, parquet.metadata.num_rows * parquet.metadata.num_columns)
    wanted = [name for name in names if not name.startswith(_PANDAS_INDEX)]
    yield from side_by_side(partial(_checked_batch, file), _tables(file, parquet, None if wanted == names else wanted))


def _checked_batch(file: str, table: Any) -> Batch:
    with _arrow_reading(file):
        table.validate(full=True)  # or damaged text would fail later, in our own code
    return to_batch(file, table)


def _tables(file: str, parquet: Any, columns: list[str] | None) -> Iterator[Any]:
    with _arrow_reading(file):
        for rows in parquet.iter_batches(columns=columns):
            yield pa.table(rows)


@contextmanager
def _arrow_reading(file: str) -> Iterator[None]:
    """Report Arrow's errors as damage. It raises the same for a wrong call, so this goes around its reading only."""
    try:
        yield
    except pa.ArrowException as error:
        raise unreadable(file, error) from None
