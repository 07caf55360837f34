"""Generated traffic, seeded, so that the whole pipeline runs where there is no data."""

import numpy as np

from harness.flows.table import Array, Column, ColumnKind, FlowTable, TableSummary, assemble

_ROWS_A_WEEK = 1500


def generated_demo(weeks: int) -> FlowTable:
    """Offices browse, one outside network scans, and a few office machines call a command server."""
    random = np.random.RandomState(2022)  # unlike `Generator`, its stream is the same in every NumPy
    rows = weeks * _ROWS_A_WEEK

    def pick(*pools: list[str]) -> list[Array]:
        return [np.array(pool, object)[random.randint(len(pool), size=rows)] for pool in pools]

    def nominal(names: Array) -> Column:
        return Column(np.arange(rows)).recode(names.tolist())

    offices = [f"10.{site}.{floor}.{desk}" for site in (1, 2, 3) for floor in (0, 1, 2) for desk in range(10, 34)]
    servers = [f"{network}.{host}" for network in ("192.0.2", "198.51.100") for host in range(1, 60)]
    scanners = [f"203.0.113.{host}" for host in range(1, 40)]
    kind = random.choice(3, rows, p=[0.8, 0.13, 0.07])
    source = np.choose(kind, pick(offices, scanners, offices[-24:]))
    destination = np.choose(kind, pick(servers, offices, [f"198.18.7.{host}" for host in range(1, 21)] + servers[:9]))
    noisy = random.rand(rows) < 0.01
    columns = {
        "source": nominal(source),
        "destination": nominal(destination),
        "port": Column(np.where(random.rand(rows) < 0.3 * kind, 22, random.choice([53, 80, 443], rows)).astype(float)),
        "protocol": nominal(random.choice(["tcp", "udp"], rows, p=[0.8, 0.2])),
        "bytes": Column(np.round(random.lognormal(np.array([7.0, 6.0, 6.5])[kind]))),
    }
    kinds = {
        "source": ColumnKind.ADDRESS,
        "destination": ColumnKind.ADDRESS,
        "port": ColumnKind.NUMERIC,
        "protocol": ColumnKind.NOMINAL,
        "bytes": ColumnKind.NUMERIC,
    }
    label = nominal(np.array(["normal", "scan", "botnet"])[np.where(noisy, random.randint(3, size=rows), kind)])
    about = TableSummary(0, "attack", {}, kinds, [], notes=["This traffic is generated. It says nothing of the paper."])
    return assemble(columns, label, np.arange(rows) // _ROWS_A_WEEK + 1, about)
