"""The protocol's rules for what the learner sees: the scheme applied, and which values are declared."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from harness.experiment.cells import Declaration
from harness.flows.table import Array, Column, FlowTable
from harness.privacy.guarantee import Exposure, exposure_measures
from harness.schemes.base import NAMELESS_VALUES, OneValue, Scheme


@dataclass(frozen=True)
class AddressColumn:
    """One address column under a scheme."""

    scheme: Scheme  # as fitted to this column
    column: Column  # of all rows, with every value, declared or not
    training_hosts: list[str]
    training_values: list[str]  # one for each of the training hosts
    is_exempt: list[bool]  # the same

    def exposure(self) -> Exposure:
        """Measure how well the values hide the training hosts."""
        exposure = Exposure.measure(self.training_hosts, self.training_values, self.is_exempt, self.scheme.guarantee)
        # A role, or the one value of a small column, names no network, so it is no group that could be too small.
        return replace(exposure, group_sizes=[]) if self.scheme.portable else exposure

    def disclosed(self, thresholds: Collection[float] | None) -> set[str]:
        """Return the networks, hosts or boundaries that a release would name, given its tree's thresholds, if any."""
        if self.scheme.portable:
            return set()
        if self.scheme.numeric:
            return set((self.scheme if thresholds is None else self.scheme.narrowed(thresholds)).learned())
        hidden = {value for value, is_exempt in zip(self.training_values, self.is_exempt, strict=True) if not is_exempt}
        return hidden.difference(NAMELESS_VALUES)


@dataclass(frozen=True)
class Prepared:
    """A table as the learner sees it."""

    scheme: Scheme
    columns: dict[str, Column]  # of all rows; a value that is not declared is missing
    addresses: dict[str, AddressColumn]

    def shown(self, column: str, value: str) -> str:
        """Return a value as people should read it: a prefix has its length, and a threshold is an address."""
        return self.addresses[column].scheme.shown(value) if column in self.addresses else value

    @property
    def ranged(self) -> list[str]:
        """The address columns that the learner sees as numbers."""
        return [name for name, address in self.addresses.items() if address.scheme.numeric]

    def measures(
        self, train: Array, test: Array, thresholds: Mapping[str, Collection[float]] | None = None
    ) -> dict[str, int | None]:
        """Count the address values and measure the exposure, under the names that `results.csv` uses.

        `thresholds` has those of each column in the tree, if the learner builds one that we read.
        """
        disclosed = [
            address.disclosed(None if thresholds is None else thresholds[name])
            for name, address in self.addresses.items()
        ]
        trained, tested = self._distinct_values(train), self._distinct_values(test)
        exposures = [address.exposure() for address in self.addresses.values()]
        return {
            "train_addresses": sum(trained),
            "test_addresses": sum(tested),
            **dict(zip(("source_addresses", "destination_addresses"), trained, strict=False)),
            **exposure_measures(exposures),
            "disclosed": len(set().union(*disclosed)),
            "portable": self.scheme.portable,
            "releasable": self.scheme.releasable and not any(exposure.splits_a_block for exposure in exposures),
        }

    def _distinct_values(self, rows: Array) -> list[int]:
        return [int((address.column.take(rows).counts() > 0).sum()) for address in self.addresses.values()]


def prepare(flows: FlowTable, scheme: Scheme, train: Array, declaration: Declaration) -> Prepared:
    """Apply a scheme, and declare the nominal values.

    Whatever the `declaration` says, the classes come from all rows, and the values of a fitted scheme from the `train`
    rows.
    """
    scheme = replace(scheme, public_names=tuple(sorted(flows.public_names)))
    columns, addresses = {}, {}
    for name, column in flows.columns.items():
        from_training = not declaration.from_all_rows and name != flows.summary.label
        if name in flows.summary.addresses:
            if not scheme.keeps_columns:
                continue
            addresses[name] = _anonymise(column, scheme, train, declaration.from_all_rows)
            column = addresses[name].column
            if addresses[name].scheme.numeric:
                column = column.as_numbers()
            from_training = from_training or scheme.fitted
        if column.values is not None and from_training:
            column = column.recode(column.values, column.take(train).used())
        if column.values is not None and declaration.sort and name != flows.summary.label:
            column = column.recode(column.values, sorted(column.values))
        columns[name] = column
    return Prepared(scheme, columns, addresses)


def _anonymise(column: Column, scheme: Scheme, train: Array, whole_file: bool) -> AddressColumn:
    codes = column.take(train).counts().nonzero()[0].tolist()
    hosts = [column.names[code] for code in codes]
    # All folds of a cross-validation must agree on this, for they share one file.
    if scheme.merges_small_columns and scheme.merges(column.used() if whole_file else hosts):
        fitted: Scheme = OneValue(exempt=scheme.exempt, guarantee=scheme.guarantee)
    else:
        fitted = scheme.fit(hosts)
    values, exempt = fitted.values(column.names)
    return AddressColumn(
        fitted, column.recode(values), hosts, [values[code] for code in codes], [exempt[code] for code in codes]
    )
