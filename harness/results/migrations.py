"""Bringing stored results of an earlier format up to the current one, in memory. Each format has a test fixture."""

from typing import Any

import pandas as pd

from harness.errors import InputError

FORMAT = 3


def migrate(details: dict[str, Any], results: pd.DataFrame) -> None:
    """Change the content of `run.json` and `results.csv` in place."""
    if details["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"The results have format {details['format']}, and this iptrunc reads up to {FORMAT}. Upgrade iptrunc."
        )
    if details["format"] == 1:
        _from_format_1(details, results)
    if details["format"] == 2:
        _from_format_2(details, results)


def _from_format_1(details: dict[str, Any], results: pd.DataFrame) -> None:
    # It had no bound on the size of a prefix, and showed those with two hosts or more.
    details.update(format=2, min_addresses=1, placeholders=False)
    results["releasable"] = ~results["scheme"].isin(["original", "cryptopan"])
    # Its commands named a weka.jar that is not there.
    for cell in details["cells"].values():
        cell["stock_commands"] = [
            command.replace("-cp weka.jar", '-Dfile.encoding=UTF-8 -cp "$(iptrunc classpath)"', 1)
            for command in cell["stock_commands"]
        ]


def _from_format_2(details: dict[str, Any], results: pd.DataFrame) -> None:
    details["format"] = 3
    results["portable"] = results["scheme"] == "drop"
    # The nearest count that it has. It counts a value once for each column, and `any-other` too.
    results["disclosed"] = results["train_addresses"]
