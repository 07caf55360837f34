"""Generated traffic for the demo. It is seeded, so any change to the order of the random draws changes the table."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from harness.flows.table import Array, Column, ColumnKind, FlowTable

_SEED = 2022
_ROWS_A_WEEK = 1500

# A row's activity is a position in these four lists.
_CLASSES = ["normal", "scan", "botnet"]
_SHARE_OF_ROWS = [0.8, 0.13, 0.07]
_SHARE_OF_SSH = [0.0, 0.3, 0.6]
_MEAN_LOG_BYTES = [7.0, 6.0, 6.5]

_SHARE_OF_RANDOM_LABELS = 0.01
_SSH_PORT = 22
_OTHER_PORTS = [53, 80, 443]

_OFFICES = [f"10.{site}.{floor}.{desk}" for site in (1, 2, 3) for floor in (0, 1, 2) for desk in range(10, 34)]
_SERVERS = [f"{network}.{host}" for network in ("192.0.2", "198.51.100") for host in range(1, 60)]
_SCANNERS = [f"203.0.113.{host}" for host in range(1, 40)]
_COMMAND_SERVERS = [f"198.18.7.{host}" for host in range(1, 21)]
_INFECTED_OFFICES = [host for host in _OFFICES if host.startswith("10.3.2.")]
_HIJACKED_SERVERS = _SERVERS[:9]

_KINDS = {
    "source": ColumnKind.ADDRESS,
    "destination": ColumnKind.ADDRESS,
    "port": ColumnKind.NUMERIC,
    "protocol": ColumnKind.NOMINAL,
    "bytes": ColumnKind.NUMERIC,
}


def generated_demo(weeks: int) -> FlowTable:
    """Generate traffic in which offices browse, an outside network scans, and one floor calls command servers."""
    random = RandomState(_SEED)  # unlike `Generator`, its stream is the same in every NumPy
    rows = weeks * _ROWS_A_WEEK
    activity = random.choice(len(_CLASSES), rows, p=_SHARE_OF_ROWS)
    source = _hosts(random, activity, [_OFFICES, _SCANNERS, _INFECTED_OFFICES])
    destination = _hosts(random, activity, [_SERVERS, _OFFICES, _COMMAND_SERVERS + _HIJACKED_SERVERS])
    has_random_label = random.rand(rows) < _SHARE_OF_RANDOM_LABELS
    columns = {
        "source": source,
        "destination": destination,
        "port": _ports(random, activity),
        "protocol": _nominal(random.choice(["tcp", "udp"], rows, p=[0.8, 0.2])),
        "bytes": _sizes(random, activity),
    }
    label = _labels(random, activity, has_random_label)
    week = np.arange(rows) // _ROWS_A_WEEK + 1
    notes = ["This traffic is generated. It says nothing of the paper."]
    return FlowTable.of(columns, _KINDS, "attack", label, week, notes=notes)


def _hosts(random: RandomState, activity: Array, pool_by_activity: Sequence[list[str]]) -> Column:
    """Draw each row's host from the pool of its activity."""
    candidates = [np.array(pool, object)[random.randint(len(pool), size=len(activity))] for pool in pool_by_activity]
    return _nominal(np.choose(activity, candidates))


def _ports(random: RandomState, activity: Array) -> Column:
    is_ssh = random.rand(len(activity)) < np.take(_SHARE_OF_SSH, activity)
    other_ports = random.choice(_OTHER_PORTS, len(activity))
    return Column(np.where(is_ssh, _SSH_PORT, other_ports).astype(float))


def _sizes(random: RandomState, activity: Array) -> Column:
    return Column(np.round(random.lognormal(np.take(_MEAN_LOG_BYTES, activity))))


def _labels(random: RandomState, activity: Array, has_random_label: Array) -> Column:
    random_activity = random.randint(len(_CLASSES), size=len(activity))
    labelled_as = np.where(has_random_label, random_activity, activity)
    return _nominal(np.take(_CLASSES, labelled_as))


def _nominal(cells: Array) -> Column:
    # Each row starts with a code of its own, and `recode` merges the codes whose text is equal.
    return Column(np.arange(len(cells))).recode(cells.tolist())
