"""What a study shows in place of hosts, networks and rare values."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from harness.flows.addresses import parse_prefix
from harness.flows.table import FlowTable, TableSummary, unique_names
from harness.privacy.search import mask

T = TypeVar("T")


@dataclass(frozen=True)
class Secrets:
    """What a study must not show of one table: its hosts, and each column's rare values."""

    hosts: frozenset[str]
    rare: Mapping[str, frozenset[str]]

    @staticmethod
    def of(flows: FlowTable) -> "Secrets":
        """Collect the secrets of a screened table."""
        return Secrets(flows.hosts(), flows.rare)

    def hide_names(self, names: Iterable[str]) -> list[str]:
        """Mask the addresses in names that the user chose, such as those of columns and files. They stay distinct."""
        names = list(names)
        masked = [mask(name, self.hosts) for name in names]
        return names if masked == names else unique_names(masked)

    def hide_values(self, column: str, values: Sequence[str]) -> list[str]:
        """Replace the rare values of a text column by `value#1`, `value#2` and so on."""
        rare = self.rare.get(column, frozenset())
        common = iter(self.hide_names(value for value in values if value not in rare))
        return [f"value#{number}" if value in rare else next(common) for number, value in enumerate(values, 1)]

    def hide_summary(self, summary: TableSummary) -> TableSummary:
        """Return the summary of a table as it may be printed and stored."""

        def with_hidden_keys(named: dict[str, T]) -> dict[str, T]:
            return dict(zip(self.hide_names(named), named.values(), strict=True))

        classes = self.hide_values(summary.label, list(summary.classes))
        return replace(
            summary,
            label=mask(summary.label, self.hosts),
            classes=dict(zip(classes, summary.classes.values(), strict=True)),
            kinds=with_hidden_keys(summary.kinds),
            left_out=with_hidden_keys({name: mask(why, self.hosts) for name, why in summary.left_out.items()}),
            deciding=[mask(name, self.hosts) for name in summary.deciding],
            notes=[mask(note, self.hosts) for note in summary.notes],
        )


class AddressPlaceholders:
    """Numbers the address values of one tree. A value has the same placeholder in every column."""

    def __init__(self, harmless: Iterable[str]) -> None:
        """`harmless` holds the values that name nothing, such as `any-other`, and so stay."""
        self._placeholders = {value: value for value in harmless}
        self._used: Counter[str] = Counter()

    def hide(self, value: str) -> str:
        """Return `net#3/24` for a network, and `host#12` for anything else."""
        if value not in self._placeholders:
            network = parse_prefix(value) if "/" in value else None
            if network and not network.is_address:
                self._used["net"] += 1
                self._placeholders[value] = f"net#{self._used['net']}/{network.length}"
            else:
                self._used["host"] += 1
                self._placeholders[value] = f"host#{self._used['host']}"
        return self._placeholders[value]

    def hide_boundary(self, value: str) -> str:
        """Return `boundary#3` for the address at which a range ends."""
        if value not in self._placeholders:
            self._used["boundary"] += 1
            self._placeholders[value] = f"boundary#{self._used['boundary']}"
        return self._placeholders[value]
