"""An audit as a page of text, for someone who must sign it."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.flows.addresses import Prefix
from harness.flows.table import ColumnKind
from harness.privacy.guarantee import Guarantee
from harness.releases.audit import Audit
from harness.releases.disclosure import Condition, Disclosure, Rule
from harness.releases.manifest import Manifest
from harness.releases.ranges import Range

_WIDTH = 116
_MOST_OBJECTIONS = 12
_MOST_NETWORKS = 40
_MOST_VALUES = 20
_AS_THEY_ARE = "apart from the words of protocols and the columns that the maker chose to keep"
_NOT_STATED = (
    "None is stated. Without the training data, an audit cannot tell whether another column names hosts in its own "
    "way, so read the columns below."
)
_LIMITS = (
    "This is grouping, not differential privacy. The rules still describe the traffic, and a rule may rest on the "
    "rows of a single host. Column names, class names, thresholds and each rule's number of rows are in clear."
)


@dataclass(frozen=True)
class AuditPage:
    """The verdict, the guarantee, the networks, the rules about them, and the columns whose values appear."""

    audit: Audit
    subject: str
    everything: bool  # list all networks, rules and values

    def __str__(self) -> str:
        sections = {"Objections": self._objections(), "The guarantee": self._guarantee()}
        if not self.audit.study:
            sections["Networks named"] = list(self._networks()) or ["None."]
            for number, tree in enumerate(self.audit.trees, 1):
                title, lines = self._rules(tree)
                sections[f"Tree {number}. {title}" if len(self.audit.trees) > 1 else title] = lines
        sections["Columns whose values appear"] = list(self._columns()) or ["None."]
        parts = [self._verdict()]
        for title, lines in sections.items():
            if lines:
                parts.append("\n".join([title, *(_wrapped(line) for line in lines)]))
        return "\n\n".join(parts)

    def _some(self, items: Sequence[str], most: int) -> list[str]:
        if self.everything or len(items) <= most:
            return list(items)
        return [*items[:most], f"and {len(items) - most:,} more, which --all lists"]

    def _verdict(self) -> str:
        audit = self.audit
        if audit.objections:
            named = f" Hosts named: {len(audit.hosts_named):,}." if audit.hosts_named else ""
            return f"FAILED: do not share {self.subject}. Objections: {len(audit.objections):,}.{named}"
        if audit.study:
            return f"PASSED: the audit found no host, no network and no foreign file in {self.subject}."
        but = f", but for {len(audit.exempt_named):,} exempt," if audit.exempt_named else ""
        return f"PASSED: the audit found no host's address{but} and no network that is too small in {self.subject}."

    def _objections(self) -> list[str]:
        return self._some(self.audit.objections, _MOST_OBJECTIONS)

    def _guarantee(self) -> list[str]:
        audit = self.audit
        if audit.study:
            if not audit.study.placeholders:
                return ["None is stated."]
            return [
                "A study's folder has a placeholder for every address value, and for every text value seen with "
                f"fewer than {audit.study.min_hosts} hosts, {_AS_THEY_ARE}. Columns that tell hosts apart were "
                "left out.",
                _LIMITS,
            ]
        stated = audit.manifest.guarantee if audit.manifest else None
        lines = _stated(stated) if stated else [_NOT_STATED]
        checked = f"Checked here: that each network or range has {audit.bounds.min_addresses:,} addresses or more"
        if audit.hosts:
            lines.append(
                f"{checked}, and holds none or at least {audit.bounds.min_hosts} of the {len(audit.hosts):,} listed "
                "hosts."
            )
        else:
            lines.append(f"{checked}. To count the hosts in each, give --hosts.")
        return [*lines, _LIMITS]

    def _networks(self) -> Iterator[str]:
        audit = self.audit
        for column, networks in audit.networks.items():
            smallest_first = sorted(networks, key=lambda network: (network.width, -network.length, network.number))
            names = [_with_hosts(network, networks[network] if audit.hosts else None) for network in smallest_first]
            yield f"{column} ({len(names):,}, the smallest first): {', '.join(self._some(names, _MOST_NETWORKS))}"
        for column, ranges in audit.ranges.items():
            names = [_with_hosts(span, hosts if audit.hosts else None) for span, hosts in ranges.items()]
            yield f"{column} ({len(names):,} ranges): {', '.join(self._some(names, _MOST_NETWORKS))}"
        if audit.exempt_named:
            yield f"Exempt hosts, in clear: {', '.join(self._some(sorted(audit.exempt_named), _MOST_NETWORKS))}"
        if audit.manifest and audit.manifest.exempt:
            yield f"The exempt list, in clear: {', '.join(self._some(audit.manifest.exempt, _MOST_NETWORKS))}"

    def _rules(self, tree: Disclosure) -> tuple[str, list[str]]:
        """Return the title and the lines of the rules. The rarest class comes first, as it says most."""
        if self.everything:
            title, rules = "All rules with training rows", tree.rules
        else:
            title = f"Rules that tie a network or a host to a class other than '{tree.commonest_class}', the commonest"
            rules = [rule for rule in tree.rules if rule.label != tree.commonest_class and self._is_tie(rule)]
        rules = sorted(rules, key=lambda rule: (tree.rows_by_class[rule.label], rule.label, -rule.rows))
        by_class = Counter(rule.label for rule in rules)
        lines = [f"In all: {', '.join(f'{count:,} for {label}' for label, count in by_class.items())}."]
        for rule in rules:
            conditions = sorted(rule.conditions, key=self._reading_order)
            when = f"when {' and '.join(map(str, conditions))}" if conditions else "always"
            lines.append(f"{rule.label} ({_rows(rule.rows)}) {when}")
        return title, lines if rules else ["None."]

    def _reading_order(self, condition: Condition) -> tuple[bool, str, bool]:
        """Put the networks first, and each number's lower bound right before its upper one."""
        return not self._names_addresses(condition), condition.column, condition.operator == "<="

    def _is_tie(self, rule: Rule) -> bool:
        return any(map(self._names_addresses, rule.conditions))

    def _names_addresses(self, condition: Condition) -> bool:
        return any((condition.column, value) in self.audit.address_values for value in condition.values)

    def _columns(self) -> Iterator[str]:
        audit = self.audit
        if audit.study:
            for source in audit.study.inputs.values():
                yield f"The classes: {self._listed(list(source.summary.classes))}"
                for kind, what in (
                    (ColumnKind.NOMINAL, "As text, where a tree tests them"),
                    (ColumnKind.NUMERIC, "As thresholds"),
                ):
                    if names := [name for name, found in source.summary.kinds.items() if found == kind]:
                        yield f"{what}: {', '.join(names)}"
            return
        if audit.manifest:
            yield from self._columns_of_release(audit.manifest)
        else:
            yield from self._columns_of_trees()
        if numeric := dict.fromkeys(
            column for tree in audit.trees for column in tree.thresholds if column not in audit.ranges
        ):
            yield f"As thresholds, which are training values: {', '.join(numeric)}"

    def _columns_of_release(self, manifest: Manifest) -> Iterator[str]:
        for column in manifest.columns:
            if column.type is ColumnKind.CLASS:
                yield f"{column.name} (the classes): {self._listed(column.values or [])}"
            elif column.type is ColumnKind.NOMINAL:
                remark = " (kept by the maker)" if column.name in manifest.kept else ""
                yield f"{column.name}{remark}: {self._listed(column.values or [])}"

    def _columns_of_trees(self) -> Iterator[str]:
        for tree in self.audit.trees:
            for column, values in tree.values.items():
                if others := [value for value in values if (column, value) not in self.audit.address_values]:
                    yield f"{column}: {self._listed(others)}"
            yield f"The classes: {self._listed(list(tree.rows_by_class))}"

    def _listed(self, values: Sequence[str]) -> str:
        return ", ".join(self._some(values, _MOST_VALUES))


def _stated(guarantee: Guarantee) -> list[str]:
    lines = [
        f"The maker's iptrunc checked that each network or range stands for {guarantee}. It left out the "
        f"columns that tell hosts apart, and made the text values seen with fewer than {guarantee.min_hosts} "
        f"hosts one value, {_AS_THEY_ARE}. An address belongs to the smallest network named that contains it."
    ]
    usual = Guarantee()
    if guarantee.min_hosts < usual.min_hosts or guarantee.min_addresses < usual.min_addresses:
        lines.append(f"THIS IS WEAKER THAN THE DEFAULT, which is {usual}.")
    return lines


def _with_hosts(network: Prefix | Range, hosts: int | None) -> str:
    return str(network) if hosts is None else f"{network} ({hosts:,} listed)"


def _rows(weight: float) -> str:
    """J48 shares a row with a missing value among the branches, so a leaf can have less than one."""
    rounded = max(round(weight), 1)
    return "1 row" if rounded == 1 else f"{rounded:,} rows"


def _wrapped(line: str) -> str:
    return textwrap.fill(
        line, _WIDTH, initial_indent="  ", subsequent_indent="      ", break_long_words=False, break_on_hyphens=False
    )
