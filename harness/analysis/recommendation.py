"""Which scheme to use: of those that hide enough and lose little enough, the one with the smallest tree."""

import math

from harness.analysis.numbers import ORIGINAL
from harness.analysis.tradeoff import Tradeoff

_FLOAT_ERROR = 1e-9  # so that a loss of exactly the tolerance is within it


def recommended_scheme(tradeoff: Tradeoff) -> str | None:
    """Choose the scheme to use, or return None if none qualifies or `original` did not finish."""
    if ORIGINAL not in tradeoff.by_scheme:
        return None
    most_loss = tradeoff.run.tolerance + _FLOAT_ERROR
    qualified = [scheme for scheme in _hiding_schemes(tradeoff) if _worst_loss(tradeoff, scheme) <= most_loss]
    return min(qualified, key=lambda scheme: _rank(tradeoff, scheme), default=None)


def recommendation(tradeoff: Tradeoff) -> str:
    """Say in one sentence which scheme to use and what it costs, or why there is none."""
    if ORIGINAL not in tradeoff.by_scheme:
        return "No recommendation: schemes are judged against original, which did not run or did not finish."
    best = recommended_scheme(tradeoff)
    if best is None:
        return _describe_none_qualifying(tradeoff)
    return f"Use {best}: {_describe_hiding(tradeoff, best)}; {_describe_cost(tradeoff, best)}."


def _hiding_schemes(tradeoff: Tradeoff) -> list[str]:
    return [scheme for scheme in tradeoff.by_scheme if tradeoff.hides(scheme)]


def _worst_loss(tradeoff: Tradeoff, scheme: str) -> float:
    return max(tradeoff.loss(scheme, "accuracy"), tradeoff.loss(scheme, "macro_recall"))


def _rank(tradeoff: Tradeoff, scheme: str) -> tuple[float, float]:
    """Return a key that sorts the smallest tree first, and among equal trees the largest groups."""
    nodes = tradeoff.by_scheme[scheme]["nodes"]
    if math.isnan(nodes):  # the classifier builds no tree, so the groups decide
        nodes = 0
    smallest_group = tradeoff.by_scheme[scheme]["smallest_group"]
    if math.isnan(smallest_group):  # no value tells hosts apart, which hides the most
        smallest_group = math.inf
    return nodes, -smallest_group


def _describe_none_qualifying(tradeoff: Tradeoff) -> str:
    run = tradeoff.run
    refusal = (
        f"No scheme qualifies: none keeps {run.min_hosts} or more hosts and {run.min_addresses:,} or more addresses "
        f"behind every value and loses at most {run.tolerance:g} points of accuracy and of macro recall"
    )
    hiding = _hiding_schemes(tradeoff)
    if not hiding:
        return f"{refusal}."
    nearest = min(hiding, key=lambda scheme: _worst_loss(tradeoff, scheme))
    return f"{refusal}; the nearest is {nearest}, where {_describe_cost(tradeoff, nearest)}."


def _describe_hiding(tradeoff: Tradeoff, scheme: str) -> str:
    if scheme == "drop":
        return "the detector needs no addresses at all"
    smallest_group = tradeoff.by_scheme[scheme]["smallest_group"]
    if math.isnan(smallest_group):
        return "apart from any exempt hosts, each address column is one value"
    return f"every value stands for {smallest_group:,.0f} or more hosts"


def _describe_cost(tradeoff: Tradeoff, scheme: str) -> str:
    accuracy_change = -tradeoff.loss(scheme, "accuracy")
    recall_change = -tradeoff.loss(scheme, "macro_recall")
    cost = f"accuracy moves by {accuracy_change:+z.2f} points and macro recall by {recall_change:+z.2f}"
    nodes = tradeoff.by_scheme[scheme]["nodes"]
    if math.isnan(nodes):
        return cost
    original_nodes = tradeoff.by_scheme[ORIGINAL]["nodes"]
    return f"{cost}, with {nodes:,.0f} nodes instead of {original_nodes:,.0f}"
