"""The protocol's rules for what the learner sees: the scheme applied, and which values are declared."""

from dataclasses import dataclass, replace

from harness.flows.table import Array, Column, Flows
from harness.schemes.base import Exposure, Scheme, exposure_measures


@dataclass(frozen=True)
class Prepared:
    columns: dict[str, Column]  # of all rows; a value that is not declared is missing
    anonymised: dict[str, Column]  # the address columns, with every value
    schemes: dict[str, Scheme]  # as fitted to each address column
    exposure: dict[str, Exposure]

    def measures(self, train: Array, test: Array) -> dict[str, int | None]:
        """An address count is the distinct values of each address column, summed."""
        trained, tested = (
            [int((column.take(rows).counts() > 0).sum()) for column in self.anonymised.values()]
            for rows in (train, test)
        )
        counts = {"train_addresses": sum(trained), "test_addresses": sum(tested)}
        counts |= dict(zip(("source_addresses", "destination_addresses"), trained, strict=False))
        return counts | exposure_measures(list(self.exposure.values()))


def prepare(flows: Flows, scheme: Scheme, train: Array, whole_file: bool) -> Prepared:
    """Declares nominal values from the `train` rows, or, as cross-validation does, from the `whole_file`."""
    scheme = replace(scheme, public_names=tuple(sorted(flows.public_names)))
    prepared = Prepared({}, {}, {}, {})
    for name, column in flows.columns.items():
        from_training = not whole_file and name != flows.about.label
        if name in flows.about.addresses:
            if not scheme.keeps_columns:
                continue
            trained = column.take(train).counts().nonzero()[0].tolist()
            fitted = prepared.schemes[name] = scheme.fit([column.names[code] for code in trained])
            values, spared = fitted.values(column.names)
            prepared.exposure[name] = Exposure.of(
                [values[code] for code in trained], [spared[code] for code in trained]
            )
            column = prepared.anonymised[name] = column.recode(values)
            from_training |= scheme.fitted
        if column.values is not None and from_training:
            column = column.recode(column.values, column.take(train).used())
        prepared.columns[name] = column
    return prepared
