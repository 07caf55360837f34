"""Making a table fit to learn from: copies of the addresses are left out, and rare text values are marked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from harness.flows.addresses import parse_integer_address
from harness.flows.choices import ColumnChoices
from harness.flows.table import ColumnKind, FlowTable
from harness.flows.text import other_than_addresses
from harness.privacy.copies import CARRIES_ADDRESSES, Copy, CopyFinder, is_vocabulary
from harness.privacy.rare import rare_values, rare_values_of_copy, values_naming_hosts
from harness.privacy.search import has_address


def screen(flows: FlowTable, choices: ColumnChoices, min_hosts: int) -> FlowTable:
    """Leave out the columns that would undo the anonymisation, and mark the rare values of the others.

    Parameters
    ----------
    flows
        A user's own table.
    choices
        The columns that the user keeps stay, and so do their values, unless those name hosts.
    min_hosts
        A text value is rare if it is seen with fewer hosts than this.
    """
    finder = CopyFinder(flows.all_addresses)
    copies = {name: copy for name in flows.summary.kinds if (copy := _find_copy(flows, name, finder))}
    aliases = [
        rare_values_of_copy(flows.columns[name], copy, finder, min_hosts)
        for name, copy in copies.items()
        if flows.summary.kinds[name] is ColumnKind.NOMINAL
    ]
    flows = replace(flows, aliases=frozenset().union(*aliases))
    flows = flows.without(_reasons_to_leave_out(flows, copies, choices))
    kept_copies = {name: copy for name, copy in copies.items() if name in flows.columns}
    flows = _without_numeric_copies(flows, kept_copies)

    rare = {name: values for name, values in _rare_values(flows, kept_copies, choices, finder, min_hosts) if values}
    notes = [*flows.summary.notes, *_notes(flows, kept_copies, min_hosts)]
    return replace(flows, rare=rare, summary=replace(flows.summary, notes=notes))


def _find_copy(flows: FlowTable, name: str, finder: CopyFinder) -> Copy | None:
    if flows.summary.kinds[name] in (ColumnKind.NUMERIC, ColumnKind.NOMINAL):
        return finder.find(name, flows.columns[name])
    if name in flows.integer_addresses:
        for address in finder.addresses:
            if address not in flows.integer_addresses and (copy := finder.repeats(name, address)):
                return copy
    return None


def _reasons_to_leave_out(flows: FlowTable, copies: Mapping[str, Copy], choices: ColumnChoices) -> dict[str, str]:
    reasons = {name: copy.reason for name, copy in copies.items()}
    for name, kind in flows.summary.kinds.items():
        if kind is ColumnKind.NOMINAL and has_address("\n".join(flows.columns[name].names)):
            reasons[name] = CARRIES_ADDRESSES
    return {
        name: f"{reason}, which would undo the anonymisation"
        for name, reason in reasons.items()
        if not choices.keeps(name)
    }


def _without_numeric_copies(flows: FlowTable, kept_copies: Mapping[str, Copy]) -> FlowTable:
    """Turn the numeric copies that the user keeps into addresses or text. J48 would print numbers as thresholds."""
    columns, kinds = dict(flows.columns), dict(flows.summary.kinds)
    for name, copy in kept_copies.items():
        if kinds[name] is ColumnKind.NUMERIC:
            columns[name], kinds[name] = columns[name].as_text(), ColumnKind.NOMINAL
            if copy.holds_addresses:
                columns[name], kinds[name] = columns[name].map(_as_address), ColumnKind.ADDRESS
    return replace(flows, columns=columns, summary=replace(flows.summary, kinds=kinds))


def _as_address(number: str) -> str:
    return str(parse_integer_address(number) or number)


def _rare_values(
    flows: FlowTable, kept_copies: Mapping[str, Copy], choices: ColumnChoices, finder: CopyFinder, min_hosts: int
) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each text column with its rare values; and the class, if each host has a class of its own."""
    hosts = flows.hosts()
    for name, kind in flows.summary.kinds.items():
        if kind is ColumnKind.NOMINAL:
            column = flows.columns[name]
            rare = values_naming_hosts(column, hosts)
            if name in kept_copies:
                rare |= rare_values_of_copy(column, kept_copies[name], finder, min_hosts)
            elif not choices.keeps(name) and not is_vocabulary(name, column):
                rare |= rare_values(column, finder, min_hosts)
            yield name, rare
    if any(pairing.names_every_host() for pairing in finder.pairings(flows.label).values()):
        yield flows.summary.label, frozenset(flows.label.names)


def _notes(flows: FlowTable, kept_copies: Mapping[str, Copy], min_hosts: int) -> Iterator[str]:
    for name, kind in flows.summary.kinds.items():
        column = flows.columns[name]
        if kind is ColumnKind.NOMINAL and name in kept_copies:
            yield (
                f"'{name}' tells hosts apart. --keep keeps it, as text, and its values with fewer than {min_hosts} "
                "hosts count as rare. A study trains on them, which flatters every scheme."
            )
        elif kind is ColumnKind.ADDRESS and len(column.names) - len(other_than_addresses(column)) < min_hosts:
            yield (
                f"'{name}' has fewer than {min_hosts} hosts, too few to hide among, so the schemes that "
                "hide hosts in networks make it one value."
            )
