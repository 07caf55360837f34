"""Which addresses a tree names, and what its rules say about them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.engine.tree import Node, parse_tree, tree_bodies
from harness.errors import InputError
from harness.flows.addresses import (
    IN_TEXT,
    Prefix,
    PrefixTable,
    named_like_address,
    parse_integer_address,
    parse_prefix,
)
from harness.flows.sources import read_text
from harness.release.build import allowed_values
from harness.release.leaks import runs
from harness.release.manifest import TREE, open_release
from harness.schemes.base import Scheme

_ELSEWHERE = "(outside the tests)"
_RULES_KEPT = 3


@dataclass
class Mention:
    """An address or a prefix, as a value of one column."""

    column: str
    text: str
    prefix: Prefix | None  # None for a MAC address or a host name with an address in it
    exempt: bool = False
    hosts: int | None = None  # of those that the user listed
    rules: list[tuple[float, str]] = field(default_factory=list)  # the busiest, with their training rows
    rule_count: int = 0

    @property
    def singled_out(self) -> bool:
        return not self.exempt and (not self.prefix or self.prefix.is_address or self.hosts == 1)


class Audit:
    def __init__(self, shown: Callable[[str, str], str], exempt: PrefixTable) -> None:
        self._shown, self._exempt = shown, exempt
        self.mentions: dict[tuple[str, str], Mention] = {}

    def note(self, column: str, value: str) -> list[Mention]:
        """Records the addresses in one value."""
        whole = parse_prefix(self._shown(column, value))
        texts = (
            [str(whole)]
            if whole
            else [found[0] for found in re.finditer(rf"(?:{IN_TEXT.pattern})(?:/\d+\b)?", value, IN_TEXT.flags)]
        )
        for text in texts:
            if (column, text) not in self.mentions:
                prefix = parse_prefix(text)
                exempt = bool(prefix and prefix.is_address and self._exempt.match(prefix))
                self.mentions[column, text] = Mention(column, text, prefix, exempt)
        return [self.mentions[column, text] for text in texts]

    def read(self, root: Node) -> None:
        found: dict[tuple[str, str], list[Mention]] = {}
        stack: list[tuple[Node, tuple[str, ...], tuple[Mention, ...]]] = [(root, (), ())]
        while stack:
            split, conditions, about = stack.pop()
            for child in split.children:
                if (key := (split.attribute, child.value)) not in found:
                    found[key] = self.note(split.attribute, _address_in(split, child))
                if child.weight or child.children:
                    value = found[key][0].text if found[key] and child.operator == "=" else child.value
                    path = (*conditions, f"{split.attribute} {child.operator} {value}"), (*about, *found[key])
                    if child.children:
                        stack.append((child, *path))
                    else:
                        self._tell(child, *path)

    @staticmethod
    def _tell(leaf: Node, conditions: Sequence[str], about: Sequence[Mention]) -> None:
        for mention in about:
            mention.rule_count += 1
            if len(mention.rules) < _RULES_KEPT or leaf.weight > mention.rules[-1][0]:
                others = [test for test in _tightest(conditions) if test != f"{mention.column} = {mention.text}"]
                rule = f"{leaf.label} ({leaf.weight:,.0f} rows)" + (" when " + " and ".join(others) if others else "")
                mention.rules = sorted([*mention.rules, (leaf.weight, rule)], reverse=True)[:_RULES_KEPT]

    def count(self, hosts: Sequence[Prefix]) -> None:
        """A host hides behind the longest prefix of a column that contains it."""
        columns = defaultdict(list)
        for mention in self.mentions.values():
            if mention.prefix:
                columns[mention.column].append(mention)
        for mentions in columns.values():
            table = PrefixTable(mention.prefix for mention in mentions if mention.prefix)
            behind = Counter(map(table.match, set(hosts)))
            for mention in mentions:
                mention.hosts = behind[mention.prefix]


def _address_in(split: Node, child: Node) -> str:
    """J48 prints an address that was stored as a number as a threshold."""
    if child.operator in ("<=", ">"):
        address = parse_integer_address(child.value) if named_like_address(split.attribute) else None
        return str(address) if address and address.number >= 2**24 else ""
    return child.value


def _tightest(conditions: Sequence[str]) -> Iterator[str]:
    """A later bound on the same side of a number replaces the earlier ones."""
    return iter({re.sub(r"(?<=[=>]) [-\d.]+$", "", test): test for test in conditions}.values())


def audit_release(folder: Path) -> Audit:
    manifest = open_release(folder)
    schemes = manifest.schemes()
    exempt = PrefixTable(filter(None, map(parse_prefix, manifest.exempt)))
    audit = Audit(lambda column, value: schemes[column].shown(value) if column in schemes else value, exempt)
    for column in manifest.columns:  # the model's header names them, whether or not a rule does
        for value in column.values or ():
            audit.note(column.name, value)
    body = tree_bodies((folder / TREE).read_text("utf-8"))[0]
    audit.read(parse_tree(body, manifest.header, manifest.columns[-1].values or ()))
    known = {*allowed_values(manifest), *(text for _, text in audit.mentions), *manifest.versions.values()}
    for _, run in runs(folder, known):
        audit.note(_ELSEWHERE, run)
    return audit


def audit_text(path: Path, scheme: Scheme | None, exempt: PrefixTable) -> Audit:
    """Takes one tree or a whole result buffer, however an editor or a mail program indented it."""
    text = re.sub(r"(?m)[ \t]+$", "", read_text(path).replace("\xa0", " "))
    text = re.sub(r"(?m)^[ \t>]*((?:\|[ \t]+)*)", lambda bars: "|   " * bars[1].count("|"), text)
    audit = Audit(lambda column, value: scheme.shown(value) if scheme else value, exempt)
    for body in tree_bodies(text):
        try:
            audit.read(root := parse_tree(body.replace("```", "")))
        except ValueError as error:
            raise InputError(f"{path} holds no whole J48 tree: {error}. Paste it from 'J48 pruned tree' on.") from None
        names = {name for split, _ in root.splits() for name in (split.attribute, *(c.label for c in split.children))}
        text = text.replace(body, "\n".join([root.label, *names]))
    for found in text.split():
        audit.note(_ELSEWHERE, found)
    return audit
