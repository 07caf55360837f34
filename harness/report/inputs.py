"""What was understood of the input, in words."""

from collections import Counter
from collections.abc import Collection, Sequence

from harness.flows.addresses import parse_address
from harness.flows.table import ColumnKind, TableSummary
from harness.schemes.base import Scheme
from harness.schemes.scope import Scope

_CLASSES_LISTED = 30
_LISTED_FOR_ONE_REASON = 20  # Suricata's statistics alone have hundreds of columns


def understood(summary: TableSummary, has_classes: bool = True) -> list[str]:
    """Describe the rows, the classes and the columns of an input, a line for each fact."""
    lines = [
        _describe_rows(summary),
        *([_describe_classes(summary)] if has_classes else []),
        f"Address columns: {', '.join(summary.addresses)}",
        _describe_other_columns(summary),
    ]
    lines += _describe_left_out(summary)
    lines += summary.notes
    return lines


def _describe_rows(summary: TableSummary) -> str:
    line = f"Rows: {summary.rows:,}"
    if len(summary.periods) > 1:
        sizes = " + ".join(f"{rows:,}" for rows in summary.periods)
        line += f", in {len(summary.periods)} parts: {sizes}"
    return line


def _describe_classes(summary: TableSummary) -> str:
    commonest_first = sorted(summary.classes, key=lambda name: summary.classes[name], reverse=True)
    listed = ", ".join(f"{name} ({summary.classes[name]:,})" for name in commonest_first[:_CLASSES_LISTED])
    line = f"Classes in '{summary.label}': {listed}"
    unlisted = len(commonest_first) - _CLASSES_LISTED
    if unlisted > 0:
        line += f" and {unlisted} more"
    return line


def _describe_other_columns(summary: TableSummary) -> str:
    others = [name for name, kind in summary.kinds.items() if kind is not ColumnKind.ADDRESS]
    nominal = [name for name in others if summary.kinds[name] is ColumnKind.NOMINAL]
    line = f"Other columns: {len(others) - len(nominal)} numeric, {len(nominal)} nominal"
    if nominal:
        line += f" ({', '.join(nominal)})"
    return line


def _describe_left_out(summary: TableSummary) -> list[str]:
    lines = []
    counts: Counter[str] = Counter()
    for name, reason in summary.left_out.items():
        counts[reason] += 1
        if counts[reason] <= _LISTED_FOR_ONE_REASON:
            lines.append(f"Left out '{name}': {reason}")
    for reason, count in counts.items():
        if count > _LISTED_FOR_ONE_REASON:
            lines.append(f"Left out {count - _LISTED_FOR_ONE_REASON:,} more, each because {reason}")
    return lines


def deciding_columns(summary: TableSummary) -> list[str]:
    """Return a warning of the columns that decide the class nearly alone, if there are any."""
    if not summary.deciding:
        return []
    names = ", ".join(f"'{name}'" for name in summary.deciding)
    subject = f"The column {names}" if len(summary.deciding) == 1 else f"Each of the columns {names}"
    return [
        f"{subject} decides the class nearly alone, so a tree hardly needs the addresses, and all schemes may look "
        "alike. If that would not hold for new traffic, use --drop."
    ]


def hosts_at_home(schemes: Sequence[Scheme], hosts: Collection[str]) -> list[str]:
    """Say how many hosts `scope` takes to be at home, if it is among the schemes."""
    for scheme in schemes:
        if isinstance(scheme, Scope):
            addresses = list(filter(None, map(parse_address, hosts)))
            at_home = sum(scheme.home.match(address) is not None for address in addresses)
            where = "the private ranges; --home names others" if scheme.has_default_home else "as --home says"
            return [f"Hosts at home, for scope: {at_home:,} of {len(addresses):,} ({where})"]
    return []
