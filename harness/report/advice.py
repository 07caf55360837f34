"""The recommendation in words: the answer, its price, its evidence, and why each other scheme lost."""

import math
from collections.abc import Iterator

from harness.analysis.baseline import classes_never_found, detects
from harness.analysis.numbers import ORIGINAL
from harness.analysis.recommendation import Recommendation, best_of
from harness.analysis.tradeoff import MEASURES, Tradeoff
from harness.report.words import MEASURE_NAMES, MUCH_RECALL, counted, listed
from harness.results import metrics
from harness.results.stored import StoredRun

_CLASSES_LISTED = 8
_SPLITS_FOR_GOOD_EVIDENCE = 3
_BASELINE = "always giving the commonest class"


def advice(recommendation: Recommendation) -> list[str]:
    """Return the answer, and then a paragraph on each thing that qualifies it."""
    tradeoff, winner = recommendation.tradeoff, recommendation.winner
    if winner is None:
        return [*no_recommendation(recommendation), *flattery(tradeoff)]
    return [
        f"Use {winner}: {why(recommendation, winner)}.",
        describe(tradeoff, winner),
        *_price(tradeoff, winner),
        *never_found(tradeoff, winner),
        *_for_another_site(tradeoff, winner),
        *flattery(tradeoff),
        evidence(recommendation, winner),
    ]


def rule(run: StoredRun) -> str:
    """State the rule by which a scheme is recommended."""
    addresses = counted(run.min_addresses, "address", "addresses")
    return (
        f"The rule: a scheme is a candidate if it meets the guarantee, which is that each address value stands for at "
        f"least {counted(run.min_hosts, 'training host')} and {addresses} or names no network, and if it clearly "
        f"beats {_BASELINE}. Candidates within {run.tolerance:g} points of the best, in accuracy and "
        "in macro recall, qualify. Of those, the one that discloses least wins, and then the smaller tree."
    )


def no_recommendation(recommendation: Recommendation) -> Iterator[str]:
    """Say why there is no scheme to use."""
    tradeoff = recommendation.tradeoff
    nearest = recommendation.nearest
    if nearest is None:
        yield "No recommendation: no scheme finished."
        return
    finished = list(tradeoff.by_scheme)
    detecting = [scheme for scheme in finished if detects(tradeoff, scheme)]
    if not detecting:
        yield f"No recommendation: no detector clearly beats {_BASELINE}, which has {_majority(tradeoff)}."
    elif not recommendation.candidates:
        yield "No recommendation: none of these schemes meets the guarantee. Add --scheme drop, which always does."
        return
    else:
        best = best_of(tradeoff, detecting, "macro_recall")
        yield (
            f"No recommendation: no scheme that meets the guarantee clearly beats {_BASELINE}, which has "
            f"{_majority(tradeoff)}. With addresses that hide too little, {best} has {_detection(tradeoff, best)}."
        )
    yield f"The nearest is {nearest}, with {_detection(tradeoff, nearest)}."
    yield from never_found(tradeoff, nearest)


def why(recommendation: Recommendation, scheme: str) -> str:
    """Say why a scheme won or lost, as the end of a sentence."""
    tradeoff, winner = recommendation.tradeoff, recommendation.winner
    if scheme not in tradeoff.by_scheme:
        return "it did not finish"
    if not tradeoff.hides(scheme):
        return _why_it_hides_too_little(tradeoff, scheme)
    if scheme not in recommendation.detecting or winner is None:
        return f"it does not clearly beat {_BASELINE}"
    if scheme == winner:
        return _why_it_wins(recommendation, winner)
    if scheme not in recommendation.qualifying:
        return _shortfall(recommendation, scheme)
    if tradeoff.by_scheme[scheme]["disclosed"] > tradeoff.by_scheme[winner]["disclosed"]:
        return f"it discloses more than {winner}"
    if tradeoff.by_scheme[scheme]["nodes"] > tradeoff.by_scheme[winner]["nodes"]:
        return f"its tree is larger than that of {winner}"
    return f"it is neither smaller nor discloses less than {winner}"


def _why_it_hides_too_little(tradeoff: Tradeoff, scheme: str) -> str:
    smallest_group = tradeoff.by_scheme[scheme]["smallest_group"]
    if smallest_group < tradeoff.run.min_hosts:
        return f"a value stands for only {counted(smallest_group, 'host')}"
    return f"it tells hosts apart within {tradeoff.run.min_addresses:,} addresses, or may not be released"


def _why_it_wins(recommendation: Recommendation, winner: str) -> str:
    tradeoff, others = recommendation.tradeoff, recommendation.qualifying[1:]
    if len(recommendation.detecting) == 1:
        return "it is the only scheme that meets the guarantee and detects"
    tolerance = f"{tradeoff.run.tolerance:g} points"
    if max(recommendation.behind(winner, measure) for measure in MEASURES) > tradeoff.run.tolerance:
        return (
            f"no scheme that meets the guarantee is within {tolerance} of the best in both measures, and it is nearest"
        )
    if not others:
        return f"of the schemes that meet the guarantee, only it is within {tolerance} of the best"
    is_tie = tradeoff.by_scheme[winner]["disclosed"] == tradeoff.by_scheme[others[0]]["disclosed"]
    merit = "none discloses less, and no equal has a smaller tree" if is_tie else "it discloses least"
    return f"of the schemes that meet the guarantee and are within {tolerance} of the best of them, {merit}"


def _shortfall(recommendation: Recommendation, scheme: str) -> str:
    measure = max(MEASURES, key=lambda measure: recommendation.behind(scheme, measure))
    points = recommendation.behind(scheme, measure)
    return f"its {MEASURE_NAMES[measure]} is {points:.2f} points below that of {recommendation.best(measure)}"


def _detection(tradeoff: Tradeoff, scheme: str) -> str:
    measures = tradeoff.by_scheme[scheme]
    return f"{measures['accuracy']:.2f} % accuracy and {measures['macro_recall']:.2f} % macro recall"


def _majority(tradeoff: Tradeoff) -> str:
    return f"{tradeoff.majority('accuracy'):.2f} % accuracy and {tradeoff.majority('macro_recall'):.2f} % macro recall"


def describe(tradeoff: Tradeoff, scheme: str) -> str:
    """Say how well a scheme detects, and what it discloses."""
    measures = tradeoff.by_scheme[scheme]
    size = "" if math.isnan(measures["nodes"]) else f", with {counted(measures['nodes'], 'node')}"
    return f"It has {_detection(tradeoff, scheme)}{size}, and names {disclosure(tradeoff, scheme)}."


def disclosure(tradeoff: Tradeoff, scheme: str) -> str:
    """Say what a release under a scheme would name, such as `no network` or `3 boundaries of ranges`."""
    disclosed = tradeoff.by_scheme[scheme]["disclosed"]
    if disclosed == 0:
        return "no network"
    about = "about " if disclosed % 1 else ""  # a mean over the splits
    if scheme.startswith("k-range"):
        return about + counted(max(disclosed, 1), "boundary of a range", "boundaries of ranges")
    return about + counted(max(disclosed, 1), "network")


def _price(tradeoff: Tradeoff, scheme: str) -> Iterator[str]:
    if ORIGINAL not in tradeoff.by_scheme:
        return
    accuracy, macro_recall = (-tradeoff.loss(scheme, measure) for measure in MEASURES)
    price = f"Against original, accuracy moves by {accuracy:+z.2f} points and macro recall by {macro_recall:+z.2f}."
    before, after = (100 * metrics.recall(tradeoff.pooled(name)) for name in (ORIGINAL, scheme))
    classes = list(tradeoff.provenance.summary.classes)
    losers = [code for code in range(len(classes)) if before[code] - after[code] >= MUCH_RECALL]
    losers.sort(key=lambda code: after[code] - before[code])
    losses = [f"from {before[code]:.0f} to {after[code]:.0f} % for '{classes[code]}'" for code in losers]
    yield f"{price} Recall falls {listed(losses, _CLASSES_LISTED)}." if losses else price


def never_found(tradeoff: Tradeoff, scheme: str) -> Iterator[str]:
    """Name the classes that a scheme's detector never found, if there are any."""
    missed = sorted(classes_never_found(tradeoff, scheme), key=lambda missed: -missed.training_rows)
    if missed:
        names = [f"'{name}' ({counted(rows, 'training row')})" for name, rows in missed]
        yield f"It never finds {listed(names, _CLASSES_LISTED)}."


def _for_another_site(tradeoff: Tradeoff, winner: str) -> Iterator[str]:
    if tradeoff.by_scheme[winner]["disclosed"] == 0:
        return
    portable = Recommendation(tradeoff, portable_only=True)
    start = "The networks mean nothing at another site."
    if portable.winner:
        detection = _detection(tradeoff, portable.winner)
        yield f"{start} The best scheme that names none is {portable.winner}, with {detection}."
    elif portable.candidates:
        yield f"{start} No scheme that names none clearly beats {_BASELINE}."
    else:
        yield f"{start} To find a tree for one, add --scheme scope --scheme drop."


def flattery(tradeoff: Tradeoff) -> Iterator[str]:
    """Warn of labels that were made from the addresses."""
    if tradeoff.provenance.summary.labels_from_addresses:
        yield (
            "The labels were made from addresses, which flatters the schemes that keep addresses: a tree can learn "
            "the list in place of the behaviour. scope and drop are flattered least."
        )


def evidence(recommendation: Recommendation, winner: str) -> str:
    """Say how far the choice can be trusted."""
    tradeoff = recommendation.tradeoff
    if tradeoff.by_folds:
        return (
            "The evidence is weak: folds share their hosts, which flatters a detector that uses addresses. "
            "If you have several days of traffic, use --by-time."
        )
    splits = tradeoff.compared.train.nunique()
    if splits < _SPLITS_FOR_GOOD_EVIDENCE:
        return (
            f"The evidence is weak: it rests on {counted(splits, 'split')}. "
            f"For better, use --by-time or --by-file on {_SPLITS_FOR_GOOD_EVIDENCE + 1} periods or more."
        )
    holding = recommendation.splits_within_tolerance(winner)
    if holding == splits:
        return f"The evidence is good: {winner} is within the tolerance of the best in each of the {splits} splits."
    return f"The evidence is mixed: {winner} is within the tolerance of the best in {holding} of the {splits} splits."
