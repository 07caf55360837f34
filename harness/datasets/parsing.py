"""Cutting one file of a dataset into batches of cells, as its layout says."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.datasets.layouts import UNUSED, ArffLayout, DelimitedLayout, HeaderlessLayout, Kinds, Layout, Unused
from harness.errors import InputError, suggest
from harness.flows.arff import read_arff
from harness.flows.batch import Batch
from harness.flows.delimited import read_delimited
from harness.flows.rows import read_headerless
from harness.flows.sources import TextChunk, cut_into_chunks
from harness.flows.table import ColumnKind
from harness.flows.unpacking import Stream

_EMPTY_FILE = TextChunk(line=1, text="")


def parse_file(layout: Layout, name: str, stream: Stream) -> Iterator[tuple[Batch, Kinds]]:
    """Yield the rows of the file called `name` in batches, each with the kinds of its columns."""
    chunks = cut_into_chunks(stream)
    if isinstance(layout, HeaderlessLayout):
        for batch in read_headerless(name, chunks, list(layout.kinds), layout.separator):
            yield batch, layout.kinds
    elif isinstance(layout, DelimitedLayout):
        head = next(chunks, _EMPTY_FILE)
        for batch in read_delimited(name, head, chunks):
            yield _with_layout_names(layout, batch), layout.kinds
    else:
        head = next(chunks, _EMPTY_FILE)
        for batch in read_arff(name, head, chunks):
            yield batch, _arff_kinds(layout, batch)


def _with_layout_names(layout: DelimitedLayout, batch: Batch) -> Batch:
    """Check the header, whose letter case may differ from the layout's, and use the layout's spelling."""
    found = [column.casefold() for column in batch.cells]
    expected = [column.casefold() for column in layout.kinds]
    if found != expected:
        raise InputError(f"{batch.file}: the header must name these columns: {', '.join(layout.kinds)}.")
    cells = dict(zip(layout.kinds, batch.cells.values(), strict=True))
    return replace(batch, cells=cells)


def _arff_kinds(layout: ArffLayout, batch: Batch) -> Kinds:
    """Combine the types that the header declares with what only the recipe knows."""
    names = list(batch.cells)
    if layout.attribute_count is not None and len(names) != layout.attribute_count:
        raise InputError(
            f"{batch.file} declares {len(names)} attributes, but {layout.attribute_count} are expected. "
            "Get the file again."
        )
    kinds: dict[str, ColumnKind | Unused] = {name: _declared_kind(batch, name) for name in names}
    for attribute in layout.unused:
        kinds[_attribute_name(attribute, names, batch.file)] = UNUSED
    for attribute in layout.addresses:
        kinds[_attribute_name(attribute, names, batch.file)] = ColumnKind.ADDRESS
    kinds[_attribute_name(layout.label, names, batch.file)] = ColumnKind.CLASS
    return kinds


def _declared_kind(batch: Batch, name: str) -> ColumnKind:
    if name in batch.declared:
        return ColumnKind.NOMINAL
    if name in batch.times:
        return ColumnKind.TIME
    return ColumnKind.NUMERIC


def _attribute_name(attribute: str | int, names: Sequence[str], file: str) -> str:
    """Return the name of an attribute that a layout gives by name or by position."""
    if isinstance(attribute, str):
        if attribute not in names:
            raise InputError(f"{file} has no attribute '{attribute}'. {suggest(attribute, names)}")
        return attribute
    if not -len(names) <= attribute < len(names):
        raise InputError(
            f"{file} declares {len(names)} attributes, so none is at position {attribute}. The first is 0."
        )
    return names[attribute]
