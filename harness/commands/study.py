"""`study`: the paper's experiment on the user's own traffic."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from harness import defaults
from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import all_tradeoffs
from harness.commands.output import check_report_folder, discreetly, warm_up_drawing, write_report
from harness.engine.learner import Learner
from harness.errors import InputError
from harness.execution.resources import Resources
from harness.experiment.cells import Experiment
from harness.experiment.export import ARFF_FOLDER, export
from harness.experiment.inputs import Evaluation, own_input
from harness.experiment.record import RunSettings, record
from harness.experiment.runner import open_runner
from harness.flows.choices import ColumnChoices
from harness.flows.table import unique_names
from harness.outputs import refuse_other_output
from harness.privacy.search import mask
from harness.report.advice import why
from harness.report.inputs import hosts_at_home, understood
from harness.results.stored import Provenance, StoredRun
from harness.schemes.catalogue import SchemeChoices


@dataclass(frozen=True)
class StudyDesign:
    """What a study compares, and how much detection a recommended scheme may lose, in points."""

    schemes: SchemeChoices
    classifiers: Sequence[str]
    tolerance: float

    def options(self) -> list[str]:
        """Return the options that ask for this design, where it is not the default."""
        options = []
        if tuple(self.schemes.names) != defaults.study_schemes(self.schemes.guarantee.min_hosts):
            options += [f"--scheme={name}" for name in self.schemes.names]
        if tuple(self.classifiers) != (defaults.CLASSIFIER,):
            options += [f"--classifier={name}" for name in self.classifiers]
        if self.tolerance != defaults.TOLERANCE:
            options.append(f"--tolerance={self.tolerance:g}")
        return options


@dataclass(frozen=True)
class StudyOutput:
    """What a study writes and prints."""

    report: Path | None
    arff: Path | None = None
    show_addresses: bool = False
    quiet: bool = False


def run_study(
    logs: Sequence[Path],
    columns: ColumnChoices,
    evaluation: Evaluation,
    design: StudyDesign,
    output: StudyOutput,
    resources: Resources,
) -> pd.DataFrame:
    """Train and score each classifier under each scheme, write the report, and return the table of results."""
    with discreetly(output.show_addresses, output.quiet) as say:
        guarantee = design.schemes.guarantee
        schemes = design.schemes.schemes(merge_small_columns=True)
        learners = list(dict.fromkeys(map(Learner.parse, design.classifiers)))
        if not schemes or not learners:
            raise InputError("Give at least one scheme and one classifier.")
        _check_folders(output, resources)  # before the training, so that none is wasted
        source = own_input(logs, columns, evaluation, guarantee.min_hosts)

        with open_runner(resources, say) as runner:
            experiment = runner.plan(source, schemes, learners)
            provenance = _provenance(
                experiment, _portable_words(logs, columns, evaluation, design.schemes), design, output
            )
            say("\n".join([*understood(provenance.summary), *hosts_at_home(schemes, experiment.secrets.hosts)]))
            if output.report:
                runner.meanwhile = warm_up_drawing
            runner.run([experiment])
            if output.arff:
                for cell in experiment.cells:
                    if cell.learner == learners[0]:  # all learners have the same files
                        export(runner, source, cell, output.arff)
            settings = RunSettings("study", design.tolerance, guarantee, placeholders=not output.show_addresses)
            recorded = record([experiment], {source.name: provenance}, settings)
            _add_standings(recorded.run)
            stored = recorded.files()
            if output.report:
                write_report(stored, output.report, "study", runner.cache, say)
    return StoredRun.parse(stored).results


def _add_standings(run: StoredRun) -> None:
    """Add two columns to the results: how each cell's scheme came out, and why."""
    for tradeoff in all_tradeoffs(run):
        recommendation, schemes = Recommendation(tradeoff), tradeoff.cells["scheme"]
        run.results.loc[schemes.index, "recommendation"] = [recommendation.standing(name).value for name in schemes]
        run.results.loc[schemes.index, "why"] = schemes.map({name: why(recommendation, name) for name in set(schemes)})


def _check_folders(output: StudyOutput, resources: Resources) -> None:
    if output.arff:
        refuse_other_output(output.arff, "convert", option="--arff")
    if output.report:
        check_report_folder(output.report, "study")
        for naming_hosts in (output.arff, resources.cache):
            if naming_hosts and naming_hosts.resolve().is_relative_to(output.report.resolve()):
                raise InputError("The report must name no host. Put --arff and --cache outside --out.")


def _provenance(experiment: Experiment, words: list[str], design: StudyDesign, output: StudyOutput) -> Provenance:
    summary = experiment.summary
    files = unique_names(path.name for path in experiment.input.paths)
    command = shlex.join([*words, *design.options()])
    how_to_convert = shlex.join([*words, f"--arff={ARFF_FOLDER}", "--out=reports/repeated"]) + " --scheme {scheme}"
    if not output.show_addresses:
        command, how_to_convert = (mask(text, experiment.secrets.hosts) for text in (command, how_to_convert))
        summary = experiment.secrets.hide_summary(summary)
        files = experiment.secrets.hide_names(files)
    return Provenance(
        title="Your traffic",
        role="own",
        summary=summary,
        checksums=dict(zip(files, experiment.checksums, strict=True)),
        how_to_convert=how_to_convert,
        command=command,
    )


def _portable_words(
    logs: Sequence[Path], columns: ColumnChoices, evaluation: Evaluation, schemes: SchemeChoices
) -> list[str]:
    """Return the words of the command that reads and splits the logs alike, with no path of this machine."""
    words = ["iptrunc", "study", *(f"./{log.name}" for log in logs)]
    labels = columns.labels
    words.append(f"--labels={labels.file.name}" if labels.file else f"--label={columns.label}")
    words += [f"--test={log.name}" for log in evaluation.test]
    if evaluation.periods.by_file:
        words.append("--by-file")
    single = {"folds": evaluation.folds, "by-time": evaluation.periods.by_time, "label-pattern": columns.label_pattern}
    single |= {"unlabelled": labels.unlabelled, "label-time": labels.time}
    single |= {"columns": ",".join(columns.files.header), "time-format": columns.files.time_format}
    words += [f"--{option}={value}" for option, value in single.items() if value]
    for option, names in (("address", columns.address), ("drop", columns.drop), ("keep", columns.keep)):
        words += [f"--{option}={name}" for name in names]
    if schemes.guarantee.min_hosts != defaults.MIN_HOSTS:
        words.append(f"--min-hosts={schemes.guarantee.min_hosts}")
    return words + schemes.portable_options()
