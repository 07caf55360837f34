"""Logs that describe themselves in lines starting with `#`, as those of Zeek and of the W3C format do."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.flows.rows import BYTE_ORDER_MARK
from harness.flows.sources import TextChunk

# A line such as `#unset_field -`, with the line feed before it.
_DIRECTIVE = re.compile(rf"\n{BYTE_ORDER_MARK}?#(?P<name>\w*).?(?P<value>.*)")
_AT_DIRECTIVES = re.compile(rf"(\n{BYTE_ORDER_MARK}?#.*)")  # the group makes `split` return them too


class Directive(NamedTuple):
    """A line such as `#unset_field -`."""

    name: str
    value: str


def directives_and_rows(chunks: Iterable[TextChunk]) -> Iterator[Directive | TextChunk]:
    """Yield each directive, and each run of rows between them that is not blank."""
    for chunk in chunks:
        if "#" not in chunk.text:  # far quicker than the regular expression
            if chunk.text and not chunk.text.isspace():
                yield chunk
            continue
        line = chunk.line
        for section in _AT_DIRECTIVES.split("\n" + chunk.text):
            if directive := _DIRECTIVE.fullmatch(section):
                yield Directive(directive["name"], directive["value"].strip())
            elif section.strip():
                yield TextChunk(line, section.removeprefix("\n") + "\n")
            line += section.count("\n")
