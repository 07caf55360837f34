"""What a column's name suggests about its content."""

import re

_ADDRESS = re.compile(
    r"addr|next.?hop|(?<![a-z])(?:s|d|src|dst|dest|source|destination|client|server|local|remote|nat)?"
    r"(?:ip|ipv[46]|host)(?:src|dst|int|num)?(?![a-z])|^(?:sa|da|nh|nhb|ra|src|dst|source|destination)$|(?:orig|resp)_h$"
)
_ROLE = (
    r"(?:src|dst|dest|source|destination|client|server|orig(?:in(?:ator)?)?|resp(?:onder)?|sender|receiver|initiator"
    r"|target|peer|local|remote|from|to|attacker|victim|exporter|router|gateway)"
)
_NUMBER_WORD = r"(?:u?int(?:eger)?|num(?:ber|eric)?|n|no|i|u|id|dec(?:imal)?|long|raw|val(?:ue)?|v)"
_END_OF_FLOW = re.compile(rf"{_NUMBER_WORD}?{_ROLE}{_NUMBER_WORD}*")
_QUANTITY = re.compile(
    r"(?:[sd]|src|dst|ip|addr|host|tot|total)?"
    r"(?:bytes?|octets|pkts?|packets?|len|length|size|count|rate|load|ports?|pt|ttl|tos|win|(?:check)?sum|mask"
    r"|flags?|proto(?:col)?|time(?:stamp)?|ts|dur(?:ation)?|version|type)"
)
_PORT_NAMES = frozenset(["sp", "dp", "id_orig_p", "id_resp_p"])  # those of nfdump and Zeek
_PROTOCOL_FIELD = re.compile(
    r"(?:^|_)(?:pr|proto|protocol|service|state|(?:tcp)?flags?|flgs?|history|dir|direction)(?:_type)?$"
)


def _words(column: str) -> list[str]:
    """Split a name such as `SrcAddr`, `src_addr` or `Src IP Addr` into lower-case words."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower())


def named_like_quantity(column: str) -> bool:
    """Tell whether the name is that of a measurement or a header field, such as `src_bytes` or `dport`."""
    words = _words(column)
    return "_".join(words) in _PORT_NAMES or any(_QUANTITY.fullmatch(word) for word in words)


def named_like_address(column: str) -> bool:
    """Tell whether the name says that the column holds addresses, as `src_ip` does and `ip_len` does not."""
    spelled = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower()
    return bool(_ADDRESS.search(spelled)) and not named_like_quantity(column)


def named_like_end_of_flow(column: str) -> bool:
    """Tell whether the name is only a role, as `client` and `source_num` are and `src_bytes` is not."""
    return bool(_END_OF_FLOW.fullmatch("".join(_words(column))))


def named_like_protocol_field(column: str) -> bool:
    """Tell whether the name is that of a protocol, a service, a state, flags or a direction."""
    return bool(_PROTOCOL_FIELD.search("_".join(_words(column))))
