"""The recipe of UNSW-NB15. The paper's "week N" is file N."""

import numpy as np

from harness.datasets.layouts import UNUSED, HeaderlessLayout, Unused
from harness.datasets.mending import blank_is_normal
from harness.datasets.recipe import LEFT_OUT, Columns, File, Recipe, Setting, Settings
from harness.flows.table import Array, ColumnKind

_COLUMNS = """
    srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service Sload Dload
    Spkts Dpkts swin dwin stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len Sjit Djit Stime Ltime Sintpkt Dintpkt
    tcprtt synack ackdat is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login ct_ftp_cmd ct_srv_src ct_srv_dst
    ct_dst_ltm ct_src_ltm ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat Label
"""
_LABEL_COLUMNS = ("attack_cat", "Label")
_PORT_COLUMNS = ("sport", "dsport")
_HIGHEST_PORT = 65535


def _layout(settings: Settings) -> HeaderlessLayout:
    kinds: dict[str, ColumnKind | Unused] = dict.fromkeys(_COLUMNS.split(), ColumnKind.NUMERIC)
    for name in ("srcip", "dstip"):
        kinds[name] = ColumnKind.ADDRESS
    for name in ("proto", "state", "service"):
        kinds[name] = ColumnKind.NOMINAL
    # Each label gives the other away.
    for name in _LABEL_COLUMNS:
        kinds[name] = ColumnKind.CLASS if name == settings["class"] else UNUSED
    return HeaderlessLayout(kinds)


def _mend(columns: Columns, week: Array, settings: Settings) -> Array:
    if settings["class"] == "attack_cat":
        columns["attack_cat"] = blank_is_normal(columns["attack_cat"]).map(_one_spelling)
    if settings["odd-ports"] == "drop":
        for name in _PORT_COLUMNS:
            week = np.where(columns[name].data <= _HIGHEST_PORT, week, LEFT_OUT)  # false for a missing port too
    return week


def _one_spelling(attack: str) -> str:
    """Spell `Backdoors` as `Backdoor`, since the files use both for one class."""
    return attack.replace("doors", "door")


UNSW_NB15 = Recipe(
    name="unsw-nb15",
    title="UNSW-NB15",
    role="paper",
    files=[
        File(
            "UNSW-NB15_1.csv",
            week=1,
            rows=700_001,
            sha256="7d851bbeabd27894ce39c8e78835c73341fc946652fb7743b9eff193b55eb511",
        ),
        File(
            "UNSW-NB15_2.csv",
            week=2,
            rows=700_001,
            sha256="6130ad02873cc6069ae695cf2844f2e8c2e9a9a1b7532dd82ab8f202757cacf8",
        ),
        File(
            "UNSW-NB15_3.csv",
            week=3,
            rows=700_001,
            sha256="ae990a96c3dfcd425ce2801aadb1727a34d5e0ae6d8215dbcdae60dedfaef640",
        ),
        File(
            "UNSW-NB15_4.csv",
            week=4,
            rows=440_044,
            sha256="cdf563692d51d405541dd659ddcdad9fa01f001f05fe9fc4b67f00ca12fbc96a",
        ),
    ],
    layout=_layout,
    mend=_mend,
    weeks=4,
    settings={
        "class": Setting(_LABEL_COLUMNS, "the class column; the other one is left out"),
        "odd-ports": Setting(("keep", "drop"), "the rows in which a port is missing or above 65535", moves_counts=True),
    },
    ports=_PORT_COLUMNS,
    times=["Stime", "Ltime"],
    identifiers=["stcpb", "dtcpb"],  # the first sequence numbers of a TCP connection, which are random
    manual_steps=(
        "Download UNSW-NB15_1.csv to UNSW-NB15_4.csv by hand from "
        "https://research.unsw.edu.au/projects/unsw-nb15-dataset into the data folder's unsw-nb15/. "
        "UNSW_NB15_training-set.csv will not do: it has no addresses."
    ),
)
