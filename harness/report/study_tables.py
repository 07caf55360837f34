"""The two tables of a study's page: why each scheme won or lost, and the winner beside `original` for each class."""

from harness.analysis.numbers import ORIGINAL
from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import MEASURES, Tradeoff
from harness.report.advice import why
from harness.report.document import Entry, Row, Table, cell_anchor, number
from harness.report.measure_tables import commonest_first, describe_splits
from harness.results import metrics


def choice_table(recommendation: Recommendation) -> Table:
    """Set the schemes side by side, the winner first, each with its standing and the reason."""
    tradeoff = recommendation.tradeoff
    others = [scheme for scheme in tradeoff.schemes if scheme not in recommendation.qualifying]
    rows: list[Row] = []
    for scheme in [*recommendation.qualifying, *others]:
        reason = "" if scheme == recommendation.winner else why(recommendation, scheme)
        link = cell_anchor(tradeoff.fullest_cell(scheme))
        measures = tradeoff.by_scheme.get(scheme, {})
        values = [number(measures.get(name), decimals=2) for name in MEASURES]
        values += [number(measures.get(name)) for name in ("nodes", "disclosed", "smallest_group")]
        rows.append([Entry(scheme, verdict=recommendation.standing(scheme), remark=reason, link=link), *values])
    rows.append(["always the commonest class", *(number(tradeoff.majority(name), 2) for name in MEASURES), "", "", ""])
    header = ["Scheme", "Accuracy (%)", "Macro recall (%)", "Nodes", "Disclosed", "Smallest group"]
    note = (
        "Accuracy is the share of the test rows that got their own class, and macro recall the share found of each "
        "class, averaged. Nodes is the size of the tree. Disclosed counts the hosts, networks or boundaries of ranges "
        "that a release would name. The smallest group is the fewest training hosts behind one value."
    )
    return Table(f"All schemes, {describe_splits(tradeoff)}", header, rows, name=f"choice-{tradeoff.name}", note=note)


def classes_beside_original(tradeoff: Tradeoff, scheme: str) -> Table:
    """Show each class's recall and precision under one scheme and, if that ran, under `original`."""
    compared = [scheme, ORIGINAL] if ORIGINAL in tradeoff.by_scheme and scheme != ORIGINAL else [scheme]
    matrices = [tradeoff.pooled(name) for name in compared]
    columns = {}
    for title, measure in (("Recall", metrics.recall), ("Precision", metrics.precision)):
        shares = [100 * measure(matrix) for matrix in matrices]
        for name, share in zip(compared, shares, strict=True):
            columns[f"{title}, {name}"] = [number(float(value), decimals=1) for value in share]
        if len(shares) > 1:
            columns[f"{title}, difference"] = [number(float(value), 1, signed=True) for value in shares[0] - shares[1]]
    classes, tested = list(tradeoff.provenance.summary.classes), matrices[0].sum(axis=1)
    rows = [
        [classes[code], str(tested[code]), *(column[code] for column in columns.values())]
        for code in commonest_first(matrices[0])
        if tested[code]
    ]
    note = (
        "Recall is the share of a class's rows that were found, and precision the share of the rows given to it that "
        "belong to it. Both are in percent, over all folds or splits together."
    )
    return Table(" beside ".join(compared), ["Class", "Tested", *columns], rows, f"beside-{tradeoff.name}", note)
