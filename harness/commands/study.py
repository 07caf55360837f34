"""`study`: the paper's experiment on the user's own traffic, as a command and as a function."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from harness import defaults
from harness.commands.common import check_report_folder, discreetly, open_runner, own_dataset, write_report
from harness.engine.java import Learner
from harness.errors import InputError
from harness.experiment.export import export
from harness.experiment.resources import Resources
from harness.experiment.results import Source, read_results, store
from harness.files import refuse_other_output
from harness.flows.load import Choices
from harness.flows.table import unique_names
from harness.privacy.guarantee import Guarantee
from harness.report.inputs import understood
from harness.schemes.catalogue import choose_schemes

Place = str | PathLike[str]
Data = Place | pd.DataFrame | Sequence[Place | pd.DataFrame]
Names = str | Sequence[str]


def study(
    data: Data,
    label: str,
    *,
    label_pattern: str | None = None,
    address: Names = (),
    drop: Names = (),
    keep: Names = (),
    schemes: Names = defaults.STUDY_SCHEMES,
    classifiers: Names = defaults.CLASSIFIER,
    exempt: Place | None = None,
    key_file: Place | None = None,
    folds: int | None = None,
    test: Data = (),
    by_file: bool = False,
    by_time: str | None = None,
    tolerance: float = defaults.TOLERANCE,
    min_hosts: int = defaults.MIN_HOSTS,
    min_addresses: int = defaults.MIN_ADDRESSES,
    out: Place | None = None,
    arff: Place | None = None,
    show_addresses: bool = False,
    jobs: int | None = None,
    memory: float | None = None,
    cache: Place | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Trains and scores a classifier under each scheme, and returns one row for each cell, as in `results.csv`.

    `data` and `test` are a path, a DataFrame, or a list of them. The other arguments are the options of
    `iptrunc study`. A report is written only if `out` is given. Bad input raises `harness.InputError`.
    """
    with discreetly(show_addresses, quiet) as say:
        train_parts, test_parts = _parts(data), _parts(test)
        defaults.check_evaluation(folds, bool(test_parts), by_file, by_time)
        choices = Choices(label, label_pattern, _names(address), _names(drop), _names(keep), by_file, by_time)
        guarantee = Guarantee(min_hosts, min_addresses)
        chosen = choose_schemes(_names(schemes), _path(exempt), _path(key_file), guarantee, merge_small_columns=True)
        learners = list(dict.fromkeys(map(Learner.parse, _names(classifiers))))
        if not chosen or not learners:
            raise InputError("Give at least one scheme and one classifier.")
        if out is not None:
            check_report_folder(Path(out), "study")
            if any(place and Path(place).resolve().is_relative_to(Path(out).resolve()) for place in (arff, cache)):
                raise InputError("The report must name no host. Put --arff and --cache outside --out.")
        if arff is not None:
            refuse_other_output(Path(arff), "convert", option="--arff")
        with open_runner(Resources(_path(cache), jobs, memory, scheduler), say) as runner:
            paths = [
                _as_file(part, runner.scratch / f"DataFrame {n}") for n, part in enumerate(train_parts + test_parts, 1)
            ]
            rolling = test_parts or by_file or by_time
            train_paths, test_paths = paths[: len(train_parts)], paths[len(train_parts) :]
            dataset = own_dataset(
                train_paths, test_paths, choices, 0 if rolling else folds or defaults.FOLDS, min_hosts
            )
            planned = runner.plan(dataset, chosen, learners)
            about = planned.about if show_addresses else planned.secrets.hide_description(planned.about)
            say("\n".join(understood(about)))
            runner.run([planned])
            for cell in planned.cells if arff is not None else ():
                if cell.learner == learners[0]:
                    export(runner, runner.table(dataset), cell, Path(arff or "."))
            names = unique_names(path.name for path in paths)
            checksums = dict(
                zip(names if show_addresses else planned.secrets.hide_names(names), planned.checksums, strict=True)
            )
            source = Source("Your traffic", "own", about, checksums, "# First run the same study with: --arff arff")
            stored = store(
                [planned],
                {dataset.name: source},
                show_addresses,
                command="study",
                tolerance=tolerance,
                min_hosts=min_hosts,
                min_addresses=min_addresses,
                not_run={},
            )
            if out is not None:
                write_report(stored, Path(out), "study", runner.cache, say)
        return read_results(stored["results.csv"])


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _parts(data: Data) -> list[Place | pd.DataFrame]:
    return [data] if isinstance(data, str | PathLike | pd.DataFrame) else list(data)


def _as_file(part: Place | pd.DataFrame, spare: Path) -> Path:
    """A DataFrame goes the way of a Parquet file, so that it is read and cached like any other input."""
    if not isinstance(part, pd.DataFrame):
        return Path(part)
    frame = part.reset_index(drop=not any(part.index.names), allow_duplicates=True)
    frame.columns = pd.Index(unique_names(map(str, frame.columns)))
    loose = [name for name, kind in frame.dtypes.items() if kind in ("object", "category")]
    frame.astype(dict.fromkeys(loose, object)).astype(dict.fromkeys(loose, "str")).to_parquet(spare, index=False)
    return spare
