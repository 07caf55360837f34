"""Generated traffic in the official layouts of the paper's datasets, quirks included, at any size."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.datasets.catalogue import choose_settings, recipes

SETTINGS = choose_settings([])
_ROWS_AT_ONCE = 500_000


class Traffic:
    """Rows of a few kinds. Each kind leans to its own hosts and numbers, and a few labels are wrong."""

    def __init__(self, rows, seed, shares, noise=0.001):
        self.rows, self.random = rows, np.random.RandomState(seed)
        self.kind = self.random.choice(len(shares), rows, p=np.array(shares) / sum(shares))
        self._label = np.where(self.random.rand(rows) < noise, self.random.permutation(self.kind), self.kind)

    def label(self, names):
        return pa.array(names).take(self._label)

    def choice(self, names, lean=0.0):
        leaning = (self.kind * 7 + self.random.randint(3, size=self.rows)) % len(names)
        spread = (len(names) * self.random.rand(self.rows) ** 2).astype(int)
        return pa.array(names).take(np.where(self.random.rand(self.rows) < lean * (self.kind > 0), leaning, spread))

    def numbers(self, column, decimals=0):
        """Like real flow features: some tell the kinds apart, many are nearly always zero."""
        if column % 3 == 2:
            return pa.array((self.random.rand(self.rows) < 0.01).astype(int))
        shift = (self.kind * (column + 3) % 5) * (column % 4 == 0) * 2.5
        values = np.exp(1 + shift + 0.4 * self.random.randn(self.rows)).round(decimals)
        return pa.array(values if decimals else values.astype(int))

    def ports(self):
        return pa.array(self.random.randint(1024, 65536, self.rows))

    def sometimes(self, cells, odd, share=0.01):
        chosen = self.random.rand(self.rows) < share
        chosen[self.random.randint(self.rows)] = True
        return pc.if_else(chosen, odd, cells.cast(pa.string()))


def hosts(count, networks):
    random = np.random.RandomState(count)
    nets = [".".join(map(str, random.randint(1, 224, 3) % [224, 40, 256])) for _ in range(networks)]
    return list(dict.fromkeys(f"{nets[at % networks]}.{random.randint(1, 255)}" for at in range(count)))


def write(path, rows, make, separator=",", start="", end="\n"):
    """`make(rows, first_row)` gives the columns of a piece."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(start.encode())
        for first in range(0, rows, _ROWS_AT_ONCE):
            columns = [cells.cast(pa.string()) for cells in make(min(rows - first, _ROWS_AT_ONCE), first)]
            lines = pc.binary_join_element_wise(*columns, separator).to_pylist()
            file.write((end.join(lines) + end).encode())


def _by_layout(dataset, traffic, special):
    names = recipes()[dataset].layout(SETTINGS[dataset]).kinds
    return [special[name] if name in special else traffic.numbers(at, 2 * (at % 2)) for at, name in enumerate(names)]


def _gure_columns(rows, seed, normal, services):
    traffic = Traffic(rows, seed, [90, 4, 3, 2, 1], noise=0.005)
    flags = ("land", "logged_in", "root_shell", "is_hot_login", "is_guest_login")
    special = {
        "connection_number": traffic.ports(),
        "start_time": pa.array(8.9e8 + traffic.random.randint(4e6, size=rows) + 0.25),
        "orig_port": traffic.ports(),
        "orig_ip": traffic.choice(hosts(99, 72), 0.8),
        "resp_ip": traffic.choice(hosts(5801, 4057), 0.8),
        "protocol_type": traffic.choice(["tcp", "udp", "icmp"]),
        "service": traffic.choice(services, 0.5),
        "flag": traffic.choice(["SF", "S0", "REJ"], 0.3),
        "class": traffic.label([normal, "warezclient", "teardrop", "dict", "ftp-write"]),
    }
    return _by_layout("gurekddcup", traffic, special | {name: traffic.numbers(2) for name in flags})


def gure_6percent(folder, rows):
    kinds = recipes()["gurekddcup"].layout(SETTINGS["gurekddcup"]).kinds
    declared = {name: ["0", "1"] for name, kind in kinds.items() if kind == "nominal"} | {
        "orig_ip": sorted(hosts(99, 72)),
        "resp_ip": sorted(hosts(5801, 4057)),
        "protocol_type": ["icmp", "udp", "tcp"],
        "service": ["telnet", "ftp", "X11", "smtp", "http"],
        "flag": ["SF", "S2", "REJ", "S0"],
        "class": ["normal", "spy", "teardrop", "ftp-write", "warezclient", "dict"],
    }
    types = {name: "{" + ",".join(declared[name]) + "}" if name in declared else "numeric" for name in kinds}
    header = "% Generated\n@relation generated\n\n" + "".join(f"@attribute {n} {t}\n" for n, t in types.items())
    services = ["http", "smtp", "telnet", "ftp"]
    path = folder / "gurekddcup-6percent" / "gureKddcup6percent.arff"
    write(path, rows, lambda n, first: _gure_columns(n, first, "normal", services), start=header + "\n@data\n")


def gure(folder, rows_a_day):
    """A normal row ends in a space, and `service` is a port."""
    for seed, file in enumerate(recipes()["gurekddcup"].files):
        columns = _gure_columns(rows_a_day, seed, "", ["80", "25", "53", "8"])
        write(folder / "gurekddcup" / "gureKddcup" / file.name, rows_a_day, lambda *_, made=columns: made, " ")


def unsw(folder, sizes):
    for week, size in enumerate(sizes, 1):

        def make(rows, first, week=week):
            traffic = Traffic(rows, week * 10**7 + first, [87, 8, 2, 2, 1], noise=0.001)
            names = ["", "Generic", " Fuzzers " if week % 2 else "Fuzzers", "Exploits", "Backdoor" + "s" * (week == 1)]
            label = traffic.label(names)
            special = {
                "srcip": traffic.choice(hosts(43, 9), 0.9),
                "sport": traffic.sometimes(traffic.ports(), "0x000b"),
                "dstip": traffic.choice(hosts(47, 10), 0.9),
                "dsport": traffic.sometimes(traffic.sometimes(traffic.ports(), "0x20205321"), "-"),
                "proto": traffic.choice(["tcp", "udp", "ospf"]),
                "state": traffic.choice(["FIN", "CON", "INT"], 0.3),
                "service": traffic.choice(["-", "dns", "http"], 0.3),
                "is_ftp_login": traffic.sometimes(traffic.numbers(2), ""),
                "ct_ftp_cmd": traffic.sometimes(traffic.numbers(2), " "),
                "attack_cat": label,
                "Label": pc.not_equal(label, "").cast(pa.int8()),
            }
            return _by_layout("unsw-nb15", traffic, special)

        write(folder / "unsw-nb15" / f"UNSW-NB15_{week}.csv", size, make, start="\ufeff" * (week == 1), end="\r\n")


def cidds(folder, sizes, external_rows=0):
    tokens = [f"{10000 + number}_{number % 250}" for number in range(300)]
    inside = [f"192.168.{net}.{host}" for host in range(2, 16) for net in (100, 200, 210, 220)]
    servers = {
        "OpenStack/CIDDS-001-internal": ([*inside, "DNS", "EXT_SERVER", *tokens], sizes),
        "ExternalServer/CIDDS-001-external": (
            ["EXT_SERVER", "OPENSTACK_NET", "ATTACKER1", *tokens[:3]],
            [external_rows] * 2,
        ),
    }
    header = ",".join(recipes()["cidds-001"].layout(SETTINGS["cidds-001"]).kinds) + "\n"
    for stem, (names, rows_by_week) in servers.items():
        for week, size in enumerate(rows_by_week, 1):

            def make(rows, first, week=week, names=names, stem=stem):
                traffic = Traffic(rows, week * 10**8 + first, [83, 9, 8])
                moments = pa.array(
                    1489536000000 + week * 604800000 + (first + np.arange(rows)) * 50, pa.timestamp("ms")
                )

                def padded(cells, width):
                    return pc.utf8_lpad(cells.cast(pa.string()), width)

                return [
                    moments,
                    padded(traffic.numbers(1, 3), 9),
                    traffic.choice(["TCP  ", "UDP  ", "ICMP "]),
                    traffic.choice(names, 0.7),
                    padded(traffic.ports(), 6),
                    traffic.choice(names, 0.7),
                    padded(traffic.sometimes(traffic.choice(["80", "443", "53", "445", "22"], 0.5), "3.3"), 6),
                    padded(traffic.numbers(3), 8),
                    padded(traffic.sometimes(traffic.numbers(4), "2.1 M"), 8),
                    pa.repeat("    1", rows),
                    traffic.choice([".AP...", ".A....", "....S.", "  0xdb" if "external" in stem else ".A.R.."], 0.6),
                    padded(traffic.numbers(2), 3),
                    traffic.label(["normal", "attacker", "victim"]),
                    traffic.label(["---", "portScan", "dos"]),
                    *[traffic.label(["---", "1", "2"])] * 2,
                ]

            if size:
                write(folder / "cidds-001" / "traffic" / f"{stem}-week{week}.csv", size, make, start=header)


def flow_table(rows, seed=0):
    """A user's log, with Zeek's names."""
    traffic = Traffic(rows, seed, [85, 10, 5], noise=0.02)
    return pa.table(
        {
            "ts": pa.array(1.7e9 + np.arange(rows) / 8),
            "id.orig_h": traffic.choice(hosts(20_000, 300), 0.5),
            "id.orig_p": traffic.ports(),
            "id.resp_h": traffic.choice(hosts(5_000, 200), 0.5),
            "id.resp_p": traffic.choice([80, 443, 53, 22, 25], 0.5),
            "proto": traffic.choice(["tcp", "udp", "icmp"]),
            "duration": traffic.numbers(1, 6),
            "orig_bytes": traffic.numbers(4),
            "resp_bytes": traffic.numbers(3),
            "conn_state": traffic.choice(["SF", "S0", "REJ", "RSTO"], 0.3),
            "label": traffic.label(["benign", "scan", "botnet"]),
        }
    )
