"""Anonymised rows: a user's own table under a scheme, as a file, and whether that meets the guarantee."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from harness.engine.arff import write_arff
from harness.experiment.prepare import Prepared
from harness.flows.table import Column, FlowTable
from harness.privacy.search import find_addresses
from harness.releases.refusals import objection_to_groups
from harness.report.spreadsheets import inert_table

_LARGEST_EXACT_INTEGER = 2**53


def write_rows(path: Path, prepared: Prepared, names: list[str], file_format: str) -> None:
    """Write the named columns as `arff`, `csv` or `parquet`."""
    columns = {name: prepared.columns[name] for name in names}
    if file_format == "arff":
        write_arff(path, columns, np.arange(len(next(iter(columns.values())).data)))
        return
    for name in prepared.ranged:  # only Weka needs the ends of ranges as numbers
        address = prepared.addresses[name]
        columns[name] = address.column.map(address.scheme.shown)
    table = pa.table({name: _as_arrow(column) for name, column in columns.items()})
    if file_format == "csv":
        pyarrow.csv.write_csv(inert_table(table), path)
    else:
        pyarrow.parquet.write_table(table, path, store_schema=False)  # so that text is read back as plain text


def _as_arrow(column: Column) -> Any:
    if column.values is not None:
        codes = pa.array(column.data, mask=column.data < 0)
        return pa.DictionaryArray.from_arrays(codes, pa.array(column.values, pa.string()))
    numbers = pa.array(column.data.astype(np.float64), from_pandas=True)
    known = column.data[~np.isnan(column.data)]
    is_whole = ((known == np.floor(known)) & (np.abs(known) < _LARGEST_EXACT_INTEGER)).all()
    return numbers.cast(pa.int64()) if is_whole else numbers


def names_a_host(flows: FlowTable, prepared: Prepared) -> bool:
    """Tell whether a class or the name of a column spells a host that is not exempt. No scheme changes those."""
    texts = "\n".join([*prepared.columns, *flows.label.names])
    found = find_addresses(texts, flows.hosts())
    return any(not prepared.scheme.exempt.match(each.prefix) for each in found) or flows.summary.label in flows.rare


def objection_to_rows(prepared: Prepared) -> str:
    """Say why the address values of some rows fall short of the guarantee, or nothing if they meet it."""
    if not prepared.scheme.releasable:
        return f"Under {prepared.scheme.name}, a value can stand for a single host."
    return objection_to_groups(prepared)
