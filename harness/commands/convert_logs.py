"""`convert` for the user's own logs: their rows under a scheme, with no JVM."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from harness.commands.output import discreetly
from harness.errors import InputError
from harness.execution.cache import Cache
from harness.experiment.cells import Declaration, file_stem
from harness.experiment.inputs import Evaluation, own_input
from harness.experiment.prepare import prepare
from harness.flows.choices import ColumnChoices
from harness.outputs import check_output, publish
from harness.privacy.placeholders import Secrets
from harness.privacy.rare import RARE, merge_rare_values
from harness.releases.rows import names_a_host, objection_to_rows, write_rows
from harness.report.inputs import hosts_at_home, understood
from harness.report.words import listed
from harness.schemes.catalogue import SchemeChoices

_ROWS_ARE_NO_MODEL = (
    "Rows are not a model: each is still one flow. Its ports, sizes and times, and the order of the rows, can identify "
    "a host, above all to someone who has seen part of the traffic. To share less, make a release."
)
_PRIVATE = 0o600


def convert_logs(
    logs: Sequence[Path],
    columns: ColumnChoices,
    choices: SchemeChoices,
    file_format: str,
    out: Path,
    cache: Path | None,
) -> None:
    """Write one file into `out` for each scheme, and say what was left out and whether it meets the guarantee."""
    with discreetly() as say, Cache(cache).scratch() as scratch:
        schemes = [scheme.for_release() if scheme.releasable else scheme for scheme in choices.schemes(True)]
        names = [f"{file_stem('traffic', scheme.name)}.{file_format}" for scheme in schemes]
        check_output(out, "convert", names)
        flows = merge_rare_values(own_input(logs, columns, Evaluation(), choices.guarantee.min_hosts).read())
        summary = Secrets.of(flows).hide_summary(flows.summary)
        say("\n".join([*understood(summary, columns.has_classes), *hosts_at_home(schemes, flows.hosts())]))
        if rare := [repr(name) for name in flows.rare if name != flows.summary.label]:
            say(f"The rare values of {listed(rare)} are now the one value {RARE}.")

        verdicts = []
        for scheme, name in zip(schemes, names, strict=True):
            prepared = prepare(flows, scheme, np.arange(flows.summary.rows), Declaration())
            if scheme.name != "original" and names_a_host(flows, prepared):
                raise InputError(
                    "Nothing was written: a class or the name of a column would name a host. Cut the labels with "
                    "--label-pattern, rename the column, or leave it out with --drop."
                )
            kept = [column for column in prepared.columns if columns.has_classes or column != flows.summary.label]
            if not kept:
                raise InputError(f"Under {scheme.name}, no column is left to write. Choose another --scheme.")
            write_rows(scratch / name, prepared, kept, file_format)
            if objection := objection_to_rows(prepared):
                (scratch / name).chmod(_PRIVATE)
                verdicts.append(f"Wrote {out / name}. Its addresses do NOT meet the guarantee. {objection}")
            else:
                promise = "none names a network" if scheme.portable else f"each value stands for {scheme.guarantee}"
                verdicts.append(f"Wrote {out / name}. Its addresses meet the guarantee: {promise}.")
        publish(out, "convert", {name: scratch / name for name in names}, keep_earlier=True)
        exempt = ["The exempt hosts are in clear."] if choices.exempt else []
        say("\n".join(["", *verdicts, *exempt, _ROWS_ARE_NO_MODEL]))
