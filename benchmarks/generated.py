"""Generated traffic in the official layouts of the paper's datasets, quirks included, at any size.

The columns are drawn in the order in which they are written here, so reordering them changes the data.
"""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.traffic import Traffic, hosts
from harness.datasets.catalogue import choose_settings, recipes

_ROWS_AT_ONCE = 500_000  # so that memory stays flat

_GURE_SOURCES = hosts(99, networks=72)
_GURE_DESTINATIONS = hosts(5801, networks=4057)
_GURE_FLAG_COLUMNS = ("land", "logged_in", "root_shell", "is_hot_login", "is_guest_login")
_GURE_START = 890_000_000  # seconds since 1970, in 1998
_GURE_SECONDS = 4_000_000  # nearly seven weeks

# A piece's seed is its week times this plus its first row, so that no two pieces are alike.
_UNSW_SEEDS_A_WEEK = 10**7
_CIDDS_SEEDS_A_WEEK = 10**8

_CIDDS_TOKENS = [f"{10000 + number}_{number % 250}" for number in range(30)]
_CIDDS_OFFICES = [f"192.168.{network}.{host}" for host in range(2, 16) for network in (100, 200, 210, 220)]
_CIDDS_INTERNAL_HOSTS = [*_CIDDS_OFFICES, "DNS", "EXT_SERVER", *_CIDDS_TOKENS]
_CIDDS_SCANNED_HOSTS = [f"192.168.{network}.{host}" for host in range(16, 194) for network in (100, 200, 210, 220)]
# No flow to these hosts is an attack. They lie among the others in every network, so only whole addresses tell them.
_CIDDS_EXCUSED_HOSTS = _CIDDS_SCANNED_HOSTS[::15]
_CIDDS_EXTERNAL_HOSTS = ["EXT_SERVER", "OPENSTACK_NET", "ATTACKER1", *_CIDDS_TOKENS[:3]]
# The class of each kind of flow, the commonest kind first. Durations have 2 typical sizes, packets 3 and bytes 5, so it
# takes all three to tell the 30 kinds apart. That makes the trees deep, and at full size about as large as the paper's.
_CIDDS_CLASS_OF_KIND = [0, 0, 1, 0, 0, 0, 0, 0, 2, 2, 0, 1, 0, 0, 2, 0, 0, 0, 1, 1, 2, 2, 1, 0, 1, 0, 0, 0, 2, 0]
_CIDDS_START = np.datetime64("2017-03-15", "ms")
_CIDDS_TIME_BETWEEN_ROWS = np.timedelta64(50, "ms")

_LOG_START = 1_700_000_000  # seconds since 1970, in 2023
_LOG_ROWS_A_SECOND = 8


def column_kinds(dataset):
    """Return the columns of a dataset's files, in order, with their kinds under the default settings."""
    default_settings = choose_settings([])[dataset]
    return recipes()[dataset].layout_for(default_settings).kinds


def gure_6percent(folder, rows):
    """Write the ARFF file of the 6-percent GureKDDCup into the data folder."""
    path = folder / "gurekddcup-6percent" / "gureKddcup6percent.arff"
    make_piece = partial(_gure_piece, seed=0, normal="normal", services=["http", "smtp", "telnet", "ftp"])
    _write(path, rows, make_piece, header=_gure_arff_header())


def gure(folder, rows_a_day):
    """Write GureKDDCup's daily files into the data folder. A normal row ends in a space, and `service` is a port."""
    for number, file in enumerate(recipes()["gurekddcup"].files):
        make_piece = partial(_gure_piece, seed=number, normal="", services=["80", "25", "53", "8"])
        _write(folder / "gurekddcup" / "gureKddcup" / file.name, rows_a_day, make_piece, separator=" ")


def _gure_arff_header():
    declared = {
        "orig_ip": sorted(_GURE_SOURCES),
        "resp_ip": sorted(_GURE_DESTINATIONS),
        "protocol_type": ["icmp", "udp", "tcp"],
        "service": ["telnet", "ftp", "X11", "smtp", "http"],
        "flag": ["SF", "S2", "REJ", "S0"],
        "class": ["normal", "spy", "teardrop", "ftp-write", "warezclient", "dict"],
    }
    for name in _GURE_FLAG_COLUMNS:
        declared[name] = ["0", "1"]
    lines = ["% Generated", "@relation generated", ""]
    for name in column_kinds("gurekddcup"):
        if name in declared:
            values = ",".join(declared[name])
            lines.append(f"@attribute {name} {{{values}}}")
        else:
            lines.append(f"@attribute {name} numeric")
    lines += ["", "@data"]
    return "\n".join(lines) + "\n"


def _gure_piece(rows, first_row, seed, normal, services):
    traffic = Traffic(rows, seed + first_row, shares=[90, 4, 3, 2, 1], noise=0.005)
    special = {
        "connection_number": traffic.ports(),
        # The official times have a fraction too.
        "start_time": pa.array(_GURE_START + traffic.random.randint(_GURE_SECONDS, size=rows) + 0.25),
        "orig_port": traffic.ports(),
        "orig_ip": traffic.choice(_GURE_SOURCES, lean=0.8),
        "resp_ip": traffic.choice(_GURE_DESTINATIONS, lean=0.8),
        "protocol_type": traffic.choice(["tcp", "udp", "icmp"]),
        "service": traffic.choice(services, lean=0.5),
        "flag": traffic.choice(["SF", "S0", "REJ"], lean=0.3),
        "class": traffic.label([normal, "warezclient", "teardrop", "dict", "ftp-write"]),
    }
    for name in _GURE_FLAG_COLUMNS:
        special[name] = traffic.flags()
    return _all_columns("gurekddcup", traffic, special)


def unsw(folder, sizes):
    """Write UNSW-NB15's files into the data folder, given the number of rows in each."""
    for week, rows in enumerate(sizes, start=1):
        path = folder / "unsw-nb15" / f"UNSW-NB15_{week}.csv"
        byte_order_mark = "\ufeff" if week == 1 else ""
        _write(path, rows, partial(_unsw_piece, week=week), header=byte_order_mark, line_end="\r\n")


def _unsw_piece(rows, first_row, week):
    traffic = Traffic(rows, week * _UNSW_SEEDS_A_WEEK + first_row, shares=[87, 8, 2, 2, 1])
    # The official files spell these two classes in more than one way.
    fuzzers = " Fuzzers " if week % 2 == 1 else "Fuzzers"
    backdoor = "Backdoors" if week == 1 else "Backdoor"
    label = traffic.label(["", "Generic", fuzzers, "Exploits", backdoor])
    special = {
        "srcip": traffic.choice(hosts(43, networks=9), lean=0.9),
        "sport": traffic.sometimes(traffic.ports(), "0x000b"),
        "dstip": traffic.choice(hosts(47, networks=10), lean=0.9),
        "dsport": traffic.sometimes(traffic.sometimes(traffic.ports(), "0x20205321"), "-"),
        "proto": traffic.choice(["tcp", "udp", "ospf"]),
        "state": traffic.choice(["FIN", "CON", "INT"], lean=0.3),
        "service": traffic.choice(["-", "dns", "http"], lean=0.3),
        "is_ftp_login": traffic.sometimes(traffic.flags(), ""),
        "ct_ftp_cmd": traffic.sometimes(traffic.flags(), " "),
        "attack_cat": label,
        "Label": pc.not_equal(label, "").cast(pa.int8()),
    }
    return _all_columns("unsw-nb15", traffic, special)


def cidds(folder, sizes, external_rows=0):
    """Write CIDDS-001's files into the data folder.

    `sizes` has the number of rows in each week's internal file. With `external_rows`, the external server's two files
    are written too, with that many rows each.
    """
    traffic_folder = folder / "cidds-001" / "traffic"
    header = ",".join(column_kinds("cidds-001")) + "\n"
    for week, rows in enumerate(sizes, start=1):
        path = traffic_folder / "OpenStack" / f"CIDDS-001-internal-week{week}.csv"
        if rows > 0:
            _write(path, rows, partial(_cidds_piece, week=week, is_external=False), header=header)
    if external_rows > 0:
        for week in (1, 2):
            path = traffic_folder / "ExternalServer" / f"CIDDS-001-external-week{week}.csv"
            _write(path, external_rows, partial(_cidds_piece, week=week, is_external=True), header=header)


def _cidds_piece(rows, first_row, week, is_external):
    shares = 1 / np.arange(1, len(_CIDDS_CLASS_OF_KIND) + 1)
    traffic = Traffic(rows, week * _CIDDS_SEEDS_A_WEEK + first_row, shares, spread=0.33)
    sources = _CIDDS_EXTERNAL_HOSTS if is_external else _CIDDS_INTERNAL_HOSTS
    destinations = sources if is_external else sources + _CIDDS_SCANNED_HOSTS
    rarest_flags = "  0xdb" if is_external else ".A.R.."
    server_ports = ["80", "443", "53", "445", "22"]
    week_start = _CIDDS_START + np.timedelta64(week, "W")
    destination = traffic.choice(destinations, lean=0.7)
    traffic.excuse(pc.is_in(destination, pa.array(_CIDDS_EXCUSED_HOSTS)))
    columns = {
        "Date first seen": pa.array(week_start + (first_row + np.arange(rows)) * _CIDDS_TIME_BETWEEN_ROWS),
        "Duration": _padded(traffic.telling(variant=1, decimals=3, levels=2), width=9),
        "Proto": traffic.choice(["TCP  ", "UDP  ", "ICMP "]),
        "Src IP Addr": traffic.choice(sources, lean=0.7),
        "Src Pt": _padded(traffic.ports(), width=6),
        "Dst IP Addr": destination,
        "Dst Pt": _padded(traffic.sometimes(traffic.choice(server_ports, lean=0.5), "3.3"), width=6),
        "Packets": _padded(traffic.telling(variant=1, levels=3), width=8),
        "Bytes": _padded(traffic.sometimes(traffic.telling(variant=7), "2.1 M", share=0.001), width=8),
        "Flows": pa.repeat("    1", rows),
        "Flags": traffic.choice([".AP...", ".A....", "....S.", rarest_flags], lean=0.6),
        "Tos": _padded(traffic.flags(), width=3),
        "class": traffic.label(np.take(["normal", "attacker", "victim"], _CIDDS_CLASS_OF_KIND)),
        "attackType": traffic.label(np.take(["---", "portScan", "dos"], _CIDDS_CLASS_OF_KIND)),
        "attackID": traffic.label(np.take(["---", "1", "2"], _CIDDS_CLASS_OF_KIND)),
        "attackDescription": traffic.label(np.take(["---", "1", "2"], _CIDDS_CLASS_OF_KIND)),
    }
    return list(columns.values())


def _padded(cells, width):
    return pc.utf8_lpad(cells.cast(pa.string()), width)


def flow_table(rows, seed=0):
    """Return a generated log such as a user might bring, as an Arrow table with Zeek's column names."""
    traffic = Traffic(rows, seed, shares=[85, 10, 5], noise=0.02)
    return pa.table(
        {
            "ts": pa.array(_LOG_START + np.arange(rows) / _LOG_ROWS_A_SECOND),
            "id.orig_h": traffic.choice(hosts(20_000, networks=300), lean=0.5),
            "id.orig_p": traffic.ports(),
            "id.resp_h": traffic.choice(hosts(5_000, networks=200), lean=0.5),
            "id.resp_p": traffic.choice([80, 443, 53, 22, 25], lean=0.5),
            "proto": traffic.choice(["tcp", "udp", "icmp"]),
            "duration": traffic.noise(decimals=6),
            "orig_bytes": traffic.telling(variant=7),
            "resp_bytes": traffic.noise(),
            "conn_state": traffic.choice(["SF", "S0", "REJ", "RSTO"], lean=0.3),
            "label": traffic.label(["benign", "scan", "botnet"]),
        }
    )


def _all_columns(dataset, traffic, special):
    """List a dataset's columns in order: those in `special`, and drawn numbers for all others."""
    columns = []
    for position, name in enumerate(column_kinds(dataset)):
        if name in special:
            columns.append(special[name])
        else:
            columns.append(traffic.feature(position))
    return columns


def _write(path, rows, make_piece, separator=",", header="", line_end="\n"):
    """Write a delimited file piece by piece. `make_piece(rows, first_row)` returns the columns of one piece."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(header.encode())
        for first_row in range(0, rows, _ROWS_AT_ONCE):
            piece = make_piece(min(rows - first_row, _ROWS_AT_ONCE), first_row)
            columns = [cells.cast(pa.string()) for cells in piece]
            lines = pc.binary_join_element_wise(*columns, separator).to_pylist()
            file.write((line_end.join(lines) + line_end).encode())
