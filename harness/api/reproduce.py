"""`harness.reproduce`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harness import defaults
from harness.api.arguments import AnyPath, Names, as_names, as_path
from harness.privacy.guarantee import Guarantee
from harness.schemes.catalogue import SchemeChoices

if TYPE_CHECKING:
    import pandas as pd


class Reproduction(NamedTuple):
    """What a run of the paper's study found."""

    results: "pd.DataFrame"  # the table of `results.csv`
    comparison: "pd.DataFrame"  # that of `comparison.csv`: each published number with its verdict
    succeeded: bool  # no cell failed, and whatever `strict` and `verify` ask for holds


def reproduce(
    data: AnyPath = defaults.DATA,
    *,
    only: Names = (),
    settings: Mapping[str, str] | Names = (),
    schemes: Names = None,
    strict: bool = False,
    verify: bool = False,
    sweep: bool = False,
    out: AnyPath | None = None,
    arff: AnyPath | None = None,
    exempt: AnyPath | None = None,
    home: Names = (),
    key_file: AnyPath | None = None,
    tolerance: float = defaults.TOLERANCE,
    min_hosts: int = defaults.MIN_HOSTS,
    min_addresses: int = defaults.MIN_ADDRESSES,
    jobs: int | None = None,
    memory: float | None = None,
    cache: AnyPath | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Reproduction:
    """Run the paper's study on whichever of its datasets are present, and judge each published number.

    The parameters that are not listed here are those of `harness.study`.

    Parameters
    ----------
    data : path, default "data"
        The folder that holds a folder for each dataset.
    only : str or list of str
        The datasets to use. By default, all.
    settings : dict
        Changed assumptions, such as ``{"cidds-001.class": "attackType"}``.
    schemes : str or list of str
        By default, the paper's four.
    strict : bool, default False
        Count the run as failed unless every published number is exact.
    verify : bool, default False
        Repeat every cell in stock Weka, and compare. This is slow.
    sweep : bool, default False
        Explore how far each assumption moves a result.
    arff : path, optional
        A folder for each dataset under each scheme, as gzipped ARFF.

    Returns
    -------
    Reproduction
        The tables `results` and `comparison`, and whether it `succeeded`.
    """
    from harness.datasets.catalogue import DatasetChoices
    from harness.execution.resources import Resources

    changes = [f"{key}={value}" for key, value in settings.items()] if isinstance(settings, Mapping) else settings
    datasets = DatasetChoices(Path(data), as_names(only), as_names(changes))
    names, guarantee = as_names(schemes) or defaults.PAPER_SCHEMES, Guarantee(min_hosts, min_addresses)
    choices = SchemeChoices(names, as_path(exempt), as_path(key_file), guarantee, as_names(home))
    resources = Resources(as_path(cache), jobs, memory, scheduler)

    from harness.commands.output import discreetly
    from harness.commands.reproduce import Checks, comparison_table, reproduce

    checks = Checks(tolerance, strict, verify, sweep)
    with discreetly(show_addresses=True, quiet=quiet) as say:  # the datasets are public
        run, succeeded = reproduce(datasets, choices, checks, as_path(out), as_path(arff), resources, say)
    return Reproduction(run.results, comparison_table(run), succeeded)
