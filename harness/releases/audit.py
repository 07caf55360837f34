"""Holding a release, a study's folder or a printed tree against the guarantee."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from harness.engine.tree import parse_tree, tree_bodies
from harness.errors import InputError
from harness.flows.addresses import (
    SMALLEST_ADDRESS,
    Prefix,
    PrefixTable,
    parse_address,
    parse_integer_address,
    parse_prefix,
)
from harness.flows.names import named_like_address, named_like_end_of_flow, named_like_protocol_field
from harness.flows.sources import read_text
from harness.flows.table import ColumnKind
from harness.flows.unpacking import reading
from harness.outputs import entries_of, files_in, written_files
from harness.privacy.guarantee import Guarantee
from harness.privacy.pairing import FEW
from harness.privacy.search import distinct_words, find_addresses
from harness.releases.disclosure import Disclosure, read_tree
from harness.releases.manifest import FILES, TREE, Manifest, open_release
from harness.releases.ranges import Range, count_in_ranges, ranges_between
from harness.results.stored import StoredRun, read_stored
from harness.schemes.base import Scheme
from harness.schemes.krange import EXEMPT_MARK

# Where no guarantee is stated, a network is objected to only if a single one of the listed hosts lies behind it.
_WITHOUT_A_STATED_GUARANTEE = Guarantee(min_hosts=2)
_REPORT_FILE = re.compile(
    r"(?:results|confusion|comparison)\.csv|run\.json|report\.(?:html|md)"
    r"|tables/[^/]+\.(?:csv|tex)|figures/[^/]+\.(?:png|pdf|csv)|trees/[^/]+\.txt\.gz"
)


@dataclass(frozen=True)
class Demands:
    """What the auditor brings: their hosts, and any bounds of their own in place of the stated ones."""

    hosts: Collection[str] = ()
    min_hosts: int | None = None
    min_addresses: int | None = None

    def bounds(self, stated: Guarantee | None) -> Guarantee:
        """Return the guarantee to audit against."""
        stated = stated or _WITHOUT_A_STATED_GUARANTEE
        return Guarantee(self.min_hosts or stated.min_hosts, self.min_addresses or stated.min_addresses)


@dataclass
class Audit:
    """The findings about one release, study or tree. It passes if there are no objections."""

    bounds: Guarantee
    hosts: Collection[str] = ()
    exempt: PrefixTable = field(default_factory=PrefixTable)
    manifest: Manifest | None = None
    study: StoredRun | None = None
    trees: list[Disclosure] = field(default_factory=list)
    # By column, each network with the number of the listed hosts behind it.
    networks: dict[str, dict[Prefix, int]] = field(default_factory=lambda: defaultdict(dict))
    # By column, the ranges between the boundaries, in order, each with the number of the listed hosts in it.
    ranges: dict[str, dict[Range, int]] = field(default_factory=dict)
    address_values: set[tuple[str, str]] = field(default_factory=set)  # the column and value of each network or host
    exempt_named: set[str] = field(default_factory=set)
    hosts_named: dict[str, str] = field(default_factory=dict)  # each with the first place where it was found
    stray_networks: dict[Prefix, str] = field(default_factory=dict)  # the same, for networks that are no address value
    other_objections: list[str] = field(default_factory=list)

    @property
    def objections(self) -> list[str]:
        """One sentence for each reason not to share."""
        named = [f"The host {host} is named in {place}." for host, place in self.hosts_named.items()]
        named += [f"The network {network} is named in {place}." for network, place in self.stray_networks.items()]
        return [*self.other_objections, *named, *self._objections_to_networks(), *self._objections_to_ranges()]

    def _objections_to_ranges(self) -> Iterable[str]:
        for column, ranges in self.ranges.items():
            for span, hosts in ranges.items():
                if span.last and not self.bounds.ends_a_block(span.last):
                    smallest = self.bounds.longest_prefix(span.last.width)
                    yield f"The range {span} in '{column}' ends inside a /{smallest}, the finest cut allowed."
                elif 0 < hosts < self.bounds.min_hosts:
                    yield f"The range {span} in '{column}' holds only {hosts} of the listed hosts."

    def _objections_to_networks(self) -> Iterable[str]:
        for column, networks in self.networks.items():
            for network, hosts in networks.items():
                if not self.bounds.allows(network):
                    smallest = self.bounds.longest_prefix(network.width)
                    yield f"The network {network} in '{column}' is too small: the least allowed is a /{smallest}."
                elif 0 < hosts < self.bounds.min_hosts:
                    yield f"The network {network} in '{column}' holds only {hosts} of the listed hosts."

    def check_values(self, column: str, values: Iterable[str]) -> None:
        """Record the networks and hosts among the values of one column."""
        for value in values:
            prefix = parse_prefix(value)
            if prefix and not prefix.is_address:
                self.networks[column][prefix] = 0
                self.address_values.add((column, value))
            elif self.search(value, f"'{column}'"):
                self.address_values.add((column, value))

    def search(self, text: str, place: str, allowed: Collection[str] = (), with_hosts: bool = True) -> bool:
        """Record the addresses spelled in `text`, but for the `allowed` spellings. Tell whether there were any."""
        found = [each for each in find_addresses(text, self.hosts if with_hosts else ()) if each.text not in allowed]
        for _, _, spelling, prefix in found:
            if prefix and not prefix.is_address:
                self.stray_networks.setdefault(prefix, place)
            elif prefix and self.exempt.match(prefix):
                self.exempt_named.add(str(prefix))
            else:
                self.hosts_named.setdefault(str(prefix or spelling), place)
        return bool(found)

    def check_thresholds(self, column: str, thresholds: Collection[str]) -> None:
        """Record the hosts in the thresholds of a column that holds addresses as numbers."""
        readings = {text: parse_integer_address(text) for text in thresholds}
        addresses = {
            text: address for text, address in readings.items() if address and address.number >= SMALLEST_ADDRESS
        }
        listed = sum(str(address) in self.hosts for address in addresses.values())
        if _named_like_hosts(column) or 2 * listed > len(thresholds):
            for text, address in addresses.items():
                self.search(str(address), f"a threshold of '{column}'")
                self.address_values.add((column, text))

    def check_boundaries(self, column: str, boundaries: Collection[str]) -> None:
        """Record the ranges between the thresholds of a column that holds the ends of ranges."""
        self.address_values.update((column, boundary) for boundary in boundaries)
        self.exempt_named.update(text.removeprefix(EXEMPT_MARK) for text in boundaries if text.startswith(EXEMPT_MARK))
        earlier = [span.last for span in self.ranges.get(column, ())]
        if ends := set(filter(None, [*earlier, *map(parse_address, boundaries)])):
            self.ranges[column] = dict.fromkeys(ranges_between(ends), 0)

    def check_tree(self, tree: Disclosure, ranged: Collection[str]) -> None:
        """Record what a tree's tests and classes name, the busiest first. `ranged` columns hold the ends of ranges."""
        self.trees.append(tree)
        for column, rows in tree.values.items():
            self.check_values(column, sorted(rows, key=rows.__getitem__, reverse=True))
        for column, thresholds in tree.thresholds.items():
            check = self.check_boundaries if column in ranged else self.check_thresholds
            check(column, thresholds)
        self.search("\n".join([*tree.values, *tree.thresholds]), "a column's name")
        self.search("\n".join(tree.rows_by_class), "a class")

    def count_hosts(self) -> None:
        """Count the listed hosts behind each network. A host hides behind the longest prefix that contains it."""
        addresses = [address for address in map(parse_address, self.hosts) if not self.exempt.match(address)]
        for networks in self.networks.values():
            behind = Counter(map(PrefixTable(networks).match, addresses))
            networks.update({network: behind[network] for network in networks})
        for ranges in self.ranges.values():
            ranges.update(count_in_ranges(list(ranges), filter(None, addresses)))


def audit_release(folder: Path, demands: Demands) -> Audit:
    """Audit the folder of a release."""
    manifest = open_release(folder)
    audit = Audit(demands.bounds(manifest.guarantee), demands.hosts, manifest.exempt_table, manifest)
    for name in sorted(entries_of(folder, with_leftovers=True) - set(FILES)):
        audit.other_objections.append(f"'{name}' is no part of a release. Take it out of the folder.")

    schemes, classes = manifest.schemes(), manifest.columns[-1].values or []
    root = parse_tree(tree_bodies((folder / TREE).read_text("utf-8"))[0], manifest.header, classes)
    ranged = [column for column, scheme in schemes.items() if scheme.numeric]
    tree = read_tree(root, lambda column, value: schemes[column].shown(value) if column in schemes else value)
    audit.check_tree(tree, ranged)
    for name in ranged:
        audit.check_boundaries(name, manifest.prefixes[name])
    # The model's header lists every value, whether or not a rule tests it.
    for column in manifest.columns:
        audit.search(column.name, "a column's name")
        if column.name in schemes:
            audit.check_values(column.name, map(schemes[column.name].shown, column.values or ()))
        else:
            audit.search("\n".join(column.values or ()), f"'{column.name}'")
    audit.search(manifest.label_pattern or "", "the label pattern")
    if manifest.guarantee is None:
        audit.other_objections += _unchecked_columns(manifest)

    # Checksums and thresholds would spell one of many hosts by chance, so only the plain spellings count here.
    allowed = _meant_to_be_there(manifest, schemes)
    allowed.update(text.removeprefix(EXEMPT_MARK) for column, text in audit.address_values if column in ranged)
    for name in FILES:
        audit.search(distinct_words((folder / name).read_bytes()), name, allowed, with_hosts=False)
    audit.count_hosts()
    return audit


def _unchecked_columns(manifest: Manifest) -> list[str]:
    """Object to the text columns of a format-1 release that may name hosts, since nothing checked them."""
    return [
        f"The {len(column.values):,} values of '{column.name}' were never checked, and may name hosts. "
        "Make the release again."
        for column in manifest.columns
        if column.type is ColumnKind.NOMINAL and column.values and len(column.values) > FEW
        if not named_like_protocol_field(column.name)
    ]


def _meant_to_be_there(manifest: Manifest, schemes: Mapping[str, Scheme]) -> set[str]:
    """Return the address values of a release in each spelling that it uses, and its versions, such as 11.0.20.1."""
    allowed = {*manifest.exempt, *(found.text for found in find_addresses(" ".join(manifest.versions.values())))}
    for column in manifest.columns:
        if column.name in schemes:
            allowed.update(column.values or (), map(schemes[column.name].shown, column.values or ()))
    return allowed


def audit_study(folder: Path, demands: Demands) -> Audit:
    """Audit the output folder of `study`, `reproduce` or `report`, which may name no host and no network."""
    run = StoredRun.parse(read_stored(folder))
    audit = Audit(demands.bounds(None), demands.hosts, study=run)
    if not run.placeholders:
        audit.other_objections.append(
            "Its trees were written without placeholders: by `reproduce`, with --show-addresses, or in format 1."
        )
    for source in run.inputs.values():
        about = source.summary
        audit.search("\n".join([about.label, *about.classes, *about.kinds, *about.left_out]), "a class or a column")
        audit.search("\n".join(source.checksums), "a file's name")

    ours = written_files(folder)
    versions = {found.text for found in find_addresses(" ".join(run.versions.values()))}
    for name in files_in(folder):
        if not (name in ours if ours is not None else _REPORT_FILE.fullmatch(name)):
            audit.other_objections.append(f"'{name}' is no part of the report. Take it out of the folder.")
        elif not name.endswith((".png", ".pdf")):  # the figures are drawn from run.json
            with reading(folder / name):
                content = (folder / name).read_bytes()
                text = distinct_words(gzip.decompress(content) if name.endswith(".gz") else content)
            audit.search(text, name, versions, with_hosts=False)
    return audit


def audit_text(path: Path, scheme: Scheme | None, exempt: PrefixTable, demands: Demands) -> Audit:
    """Audit one printed tree or a whole result buffer, however an editor or a mail program indented it."""
    text = re.sub(r"(?m)[ \t]+$", "", read_text(path).replace("\xa0", " "))
    text = re.sub(r"(?m)^[ \t>]*((?:\|[ \t]+)*)", lambda bars: "|   " * bars[1].count("|"), text)
    audit = Audit(demands.bounds(None), demands.hosts, exempt)
    for body in tree_bodies(text):
        try:
            root = parse_tree(body.replace("```", ""))
        except ValueError as error:
            raise InputError(f"{path} holds no whole J48 tree: {error}. Paste it from 'J48 pruned tree' on.") from None
        ranged = list(filter(_named_like_hosts, root.thresholds())) if scheme and scheme.numeric else []
        audit.check_tree(read_tree(root, partial(_shown_in_text, scheme, ranged)), ranged)
        text = text.replace(body, "")
    audit.search(text, "the text around the tree")
    audit.count_hosts()
    return audit


def _shown_in_text(scheme: Scheme | None, ranged: Collection[str], column: str, value: str) -> str:
    return scheme.shown(value) if scheme and (column in ranged or not scheme.numeric) else value


def _named_like_hosts(column: str) -> bool:
    return named_like_address(column) or named_like_end_of_flow(column)
