"""A release as one expression of SQL over the raw columns of a log, in DuckDB's dialect."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from harness.engine.tree import Node
from harness.flows.table import ColumnKind
from harness.flows.text import EMPTY_FIELD, case_counts_in
from harness.privacy.rare import RARE
from harness.releases import sql_addresses
from harness.releases.detector import load_model
from harness.releases.manifest import Attribute, Manifest
from harness.releases.site import Site
from harness.releases.sql_tree import TreeWriter, quoted_list, quoted_name, quoted_text
from harness.schemes.base import Scheme

FIRST_WORDS = "-- A decision tree from iptrunc"
_HEADER = f"""\
{FIRST_WORDS}, as one expression in DuckDB's SQL. It gives the class of a flow:
--     SELECT *, <this expression> AS class FROM flows
-- It gives Weka's class for every row whose tested values are present and known to the model. For the other rows Weka
-- weighs all branches, whereas this follows the busiest one, which most training rows took.
-- The tree comes first. Below it are the steps that make its values from the raw columns, the last step first.
-- An address is compared as text, with zeros filled in: 10.3.0.7 is '010.003.000.007'.
"""


def release_as_sql(folder: Path, manifest: Manifest, site: Site) -> str:
    """Return the expression. This runs in a worker, since only the model itself has the exact thresholds."""
    model = load_model(folder, manifest.header)
    assert model.tree
    return _expression(model.tree, model.exact_thresholds(), manifest, site)


def _expression(root: Node, thresholds: Mapping[Node, float], manifest: Manifest, site: Site) -> str:
    schemes, tested = site.schemes(manifest), {split.attribute for split, _ in root.splits()}
    levels: dict[int, list[str]] = defaultdict(list)
    for column in manifest.features:
        if column.name in tested:
            for level, step in enumerate(_steps(column, manifest, site, schemes.get(column.name))):
                levels[level].append(step)

    def spell(name: str, threshold: float) -> str:
        return sql_addresses.boundary(schemes[name], threshold) if name in schemes else _number(threshold)

    query = ""
    for level, steps in sorted(levels.items()):
        selected = _indented(",\n".join(["*", *steps] if level else steps))
        query = f"SELECT\n{selected}" + (f"\nFROM (\n{_indented(query)}\n)" if query else "")
    tree = "\n".join(TreeWriter(root, thresholds, spell).lines())
    return _HEADER + (f"(SELECT {tree}\nFROM (\n{_indented(query)}\n))\n" if query else f"{tree}\n")


def _indented(text: str) -> str:
    return textwrap.indent(text, "  ")


def _number(number: float) -> str:
    """Write a number so that it is read as the same double, which a decimal without an exponent need not be."""
    text = repr(number).removesuffix(".0")
    return text if "e" in text or "." not in text else f"{text}e0"


def _steps(column: Attribute, manifest: Manifest, site: Site, scheme: Scheme | None) -> list[str]:
    """Return the steps from a raw column to the model's, each of which uses the name that the one before gives."""
    name, source = column.name, manifest.joined_ports.get(column.name, column.name)
    text, host, padded, key = (quoted_name(f"{name} ({step})") for step in ("text", "host", "padded", "key"))
    raw = f"trim(CAST({quoted_name(site.names_in_log(manifest).get(source, source))} AS VARCHAR))"
    first = f"{sql_addresses.port_of(raw) if name in manifest.joined_ports else raw} AS {text}"
    if scheme:
        return [
            first,
            f"{sql_addresses.host_of(text)} AS {host}",
            f"{sql_addresses.padded(host)} AS {padded}",
            f"{sql_addresses.key_of(padded)} AS {key}",
            f"{sql_addresses.value_of(key, scheme, column.values)} AS {quoted_name(name)}",
        ]
    if column.values is not None:
        value = _known_value(text, name, column.values, has_rare=name in manifest.rare)
    elif column.type is ColumnKind.TIME:
        moments = ", ".join(f"epoch(TRY_CAST({text} AS {kind}))" for kind in ("TIMESTAMP", "TIME"))
        value = f"coalesce({moments}, TRY_CAST({text} AS DOUBLE))"
    else:
        # nfdump writes 2.1 M, and Argus some ports in hexadecimal, which only the cast to an integer reads.
        scaled = f"replace(replace({text}, ' M', 'e6'), ' G', 'e9')"
        number = f"coalesce(TRY_CAST({scaled} AS DOUBLE), TRY_CAST({text} AS BIGINT))"
        value = f"nullif(nullif(nullif({number}, 'NaN'), 'inf'), '-inf')"  # the readers take these for missing
    return [first, f"{value} AS {quoted_name(name)}"]


def _known_value(text: str, name: str, values: list[str], has_rare: bool) -> str:
    """Return the SQL for a text as the model spells it, or NULL if the model does not know it."""
    lines = [f"CASE WHEN {text} IN {quoted_list(values)} THEN {text}"]
    spellings = {word: value for value, word in (("T", "true"), ("F", "false")) if value in values}
    spellings |= {value.lower(): value for value in reversed(values) if not case_counts_in(name, value)}
    lines += [
        f"WHEN lower({text}) = {quoted_text(word)} THEN {quoted_text(value)}" for word, value in spellings.items()
    ]
    if has_rare:
        lines.append(f"WHEN lower({text}) NOT IN {quoted_list(['', EMPTY_FIELD])} THEN {quoted_text(RARE)}")
    return "\n  ".join(lines) + " END"
