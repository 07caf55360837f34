"""What a column's name suggests about its content."""

import re

_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SIDE = r"s|d|src|dst|dest|source|destination|client|server|local|remote|nat"
_ADDRESS = re.compile(
    "|".join(
        [
            r"addr",
            r"next.?hop",
            rf"(?<![a-z])(?:{_SIDE})?(?:ip|ipv[46]|host)(?:src|dst|int|num)?(?![a-z])",  # the word srcip, but not zip
            r"^(?:sa|da|nh|nhb|ra)$",  # nfdump's
            r"^(?:src|dst|source|destination)$",
            r"(?:orig|resp)_h$",  # Zeek's
        ]
    )
)
_ROLE = (
    r"(?:src|dst|dest|source|destination|client|server|orig(?:in(?:ator)?)?|resp(?:onder)?|sender|receiver|initiator"
    r"|target|peer|local|remote|from|to|attacker|victim|exporter|router|gateway)"
)
_NUMBER_WORD = r"(?:u?int(?:eger)?|num(?:ber|eric)?|n|no|i|u|id|dec(?:imal)?|long|raw|val(?:ue)?|v)"
_END_OF_FLOW = re.compile(rf"{_NUMBER_WORD}?{_ROLE}{_NUMBER_WORD}*")
_SOURCE = re.compile(r"(?:src|source|orig|client).*|s(?:a|addr|ip)|from")
_DESTINATION = re.compile(r"(?:dst|dest|resp|server).*|d(?:a|addr|ip)|to")
_WHOSE_QUANTITY = r"[sd]|src|dst|ip|addr|host|tot|total"  # as in sbytes or totpkts
_MEASURE = (
    r"bytes?|octets|pkts?|packets?|len|length|size|count|rate|load|ports?|pt|ttl|tos|win|(?:check)?sum|mask"
    r"|flags?|proto(?:col)?|time(?:stamp)?|ts|dur(?:ation)?|version|type"
)
_QUANTITY = re.compile(rf"(?:{_WHOSE_QUANTITY})?(?:{_MEASURE})")
_PORT_NAMES = frozenset(["sp", "dp", "id_orig_p", "id_resp_p"])  # those of nfdump and Zeek
_PROTOCOL_WORD = r"pr|proto|protocol|service|state|(?:tcp)?flags?|flgs?|history|dir|direction"
_PROTOCOL_FIELD = re.compile(rf"(?:^|_)(?:{_PROTOCOL_WORD})(?:_type)?$")  # the last word, as in conn_state
_LABEL = re.compile(r"label|class|attack|categor|malicious|threat|verdict|signature|(?:^|_)(?:cat|target)$|^type$")
_TIME = re.compile(r"time|date|stamp|epoch|seen|start|first|last|(?:^|_)(?:ts|te|end)(?:_|$)")
_IDENTIFIER_WORDS = frozenset(["id", "uid", "uuid", "idx", "index", "no", "nr", "row", "flowid", "rowid"])
_UNNAMED = re.compile(r"unnamed(?:\.\d+|: \d+)?", re.IGNORECASE)  # our `unnamed.1`, or pandas's `Unnamed: 0`


def _snake_case(column: str) -> str:
    return _CAMEL_CASE_BREAK.sub("_", column).lower()


def _words(column: str) -> list[str]:
    """Split a name such as `SrcAddr`, `src_addr` or `Src IP Addr` into lower-case words."""
    return re.findall(r"[a-z]+", _snake_case(column))


def named_like_quantity(column: str) -> bool:
    """Tell whether the name is that of a measurement or a header field, such as `src_bytes` or `dport`."""
    words = _words(column)
    return "_".join(words) in _PORT_NAMES or any(_QUANTITY.fullmatch(word) for word in words)


def named_like_address(column: str) -> bool:
    """Tell whether the name says that the column holds addresses, as `src_ip` does and `ip_len` does not."""
    name = _snake_case(column).removeprefix("sip.")  # the protocol, not the source IP
    return bool(_ADDRESS.search(name)) and not named_like_quantity(column)


def named_like_end_of_flow(column: str) -> bool:
    """Tell whether the name is only a role, as `client` and `source_num` are and `src_bytes` is not."""
    return bool(_END_OF_FLOW.fullmatch("".join(_words(column))))


def named_like_source(column: str) -> bool:
    """Tell whether the name of an address column says that it is the source, as `src_ip`, `sa` and `id.orig_h` do."""
    return any(map(_SOURCE.fullmatch, _words(column)))


def named_like_destination(column: str) -> bool:
    """Tell whether the name of an address column says that it is the destination."""
    return any(map(_DESTINATION.fullmatch, _words(column)))


def named_like_protocol_field(column: str) -> bool:
    """Tell whether the name is that of a protocol, a service, a state, flags or a direction."""
    return bool(_PROTOCOL_FIELD.search("_".join(_words(column))))


def named_like_label(column: str) -> bool:
    """Tell whether the name is that of a class, such as `attack_cat` or `Type`."""
    return bool(_LABEL.search(_snake_case(column)))


def named_like_time(column: str) -> bool:
    """Tell whether the name may be that of a moment, as `stime` and `flow_start` are."""
    return bool(_TIME.search(_snake_case(column)))


def named_like_duration(column: str) -> bool:
    """Tell whether the name is that of a duration. `td` is nfdump's."""
    return not {"dur", "duration", "td", "elapsed"}.isdisjoint(_words(column))


def named_like_port(column: str) -> bool:
    """Tell whether the name is that of a port, such as `dport` or `Src Ports`."""
    return any(re.fullmatch(rf"(?:{_WHOSE_QUANTITY})?ports?", word) for word in _words(column))


def named_like_version(column: str) -> bool:
    """Tell whether the name is that of a version, such as `tls.version`."""
    return not {"version", "ver"}.isdisjoint(_words(column))


def named_like_identifier(column: str) -> bool:
    """Tell whether the name ends as that of an identifier does, such as `flow_id` or `pkSeqID`."""
    return not _IDENTIFIER_WORDS.isdisjoint(_words(column)[-1:])


def is_unnamed(column: str) -> bool:
    """Tell whether the name only stands in for an empty cell of the header."""
    return bool(_UNNAMED.fullmatch(column))
