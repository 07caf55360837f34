"""The recipes. To add a dataset, add one here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness import extensions
from harness.datasets.recipe import Columns, Download, File, Layout, Recipe, Setting, Settings
from harness.errors import InputError, suggest
from harness.flows.numbers import parse_number
from harness.flows.table import Array, Column

_GURE_COLUMNS = """connection_number start_time orig_port resp_port orig_ip resp_ip duration protocol_type service flag
    src_bytes dst_bytes land wrong_fragment urgent hot num_failed_logins logged_in num_compromised root_shell
    su_attempted num_root num_file_creations num_shells num_access_files num_outbound_cmds is_hot_login is_guest_login
    count srv_count serror_rate srv_serror_rate rerror_rate srv_rerror_rate same_srv_rate diff_srv_rate
    srv_diff_host_rate dst_host_count dst_host_srv_count dst_host_same_srv_rate dst_host_diff_srv_rate
    dst_host_same_src_port_rate dst_host_srv_diff_host_rate dst_host_serror_rate dst_host_srv_serror_rate
    dst_host_rerror_rate dst_host_srv_rerror_rate class"""
_UNSW_COLUMNS = """srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service Sload Dload
    Spkts Dpkts swin dwin stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len Sjit Djit Stime Ltime Sintpkt Dintpkt
    tcprtt synack ackdat is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login ct_ftp_cmd ct_srv_src ct_srv_dst
    ct_dst_ltm ct_src_ltm ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat Label"""
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_CIDDS_TOKEN = re.compile(r"\d+_\d+")
_DARPA_START = 896659200  # 1998-06-01 00:00 UTC


def _all(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


def _blank_is_normal(label: Column) -> Column:
    """Keeps the order of first appearance, which `assemble` takes from the rows."""
    return Column(label.data + 1, ("normal", *label.names)).map(str)


def _gure_layout(settings: Settings) -> Layout:
    nominal = _all("nominal", "protocol_type flag land logged_in root_shell is_hot_login is_guest_login")
    special = {**nominal, **_all("address", "orig_ip resp_ip"), "service": settings["service"], "class": "class"}
    return Layout(_all("numeric", _GURE_COLUMNS) | special, " ")


def _gure_mend(columns: Columns, week: Array, settings: Settings) -> Array:
    columns["class"] = _blank_is_normal(columns["class"])
    return week


def _unsw_layout(settings: Settings) -> Layout:
    special = _all("address", "srcip dstip") | _all("nominal", "proto state service")
    labels = _all("unused", "attack_cat Label") | {settings["class"]: "class"}
    return Layout(_all("numeric", _UNSW_COLUMNS) | special | labels, ",")


def _unsw_mend(columns: Columns, week: Array, settings: Settings) -> Array:
    if "attack_cat" in columns:
        columns["attack_cat"] = _blank_is_normal(columns["attack_cat"]).map(lambda name: name.replace("doors", "door"))
    return week


def _cidds_layout(settings: Settings) -> Layout:
    kinds = {
        "Date first seen": "time" if settings["date"] == "keep" else "unused",
        "Duration": "numeric",
        "Proto": "nominal",
        "Src IP Addr": "address",
        "Src Pt": settings["ports"],
        "Dst IP Addr": "address",
        "Dst Pt": settings["ports"],
        "Packets": "numeric",
        "Bytes": "numeric" if settings["mega"] == "1000000" else "nominal",
        "Flows": "numeric",
        "Flags": "nominal",
        "Tos": "numeric",
    }
    return Layout(kinds | _all("unused", "class attackType attackID attackDescription") | {settings["class"]: "class"})


def _cidds_mend(columns: Columns, week: Array, settings: Settings) -> Array:
    if sizes := columns["Bytes"].values:
        numbers = np.array([*map(parse_number, sizes), None], float)
        numbers[[*(size.endswith("M") for size in sizes), False]] *= int(settings["mega"]) / 1e6
        columns["Bytes"] = Column(numbers[columns["Bytes"].data])
    for name in ("Src IP Addr", "Dst IP Addr"):
        column = columns[name] = columns[name].map(lambda host: "PUBLIC" if _CIDDS_TOKEN.fullmatch(host) else host)
        if settings["preparation"] == "B" and "PUBLIC" in column.names:
            week = week * (column.data != column.names.index("PUBLIC"))
    return week


def _darpa_mend(columns: Columns, week: Array, settings: Settings) -> Array:
    time = columns["time"]
    moments = pc.strptime(pa.array(time.names), "%m/%d/%Y-%H:%M", "s", error_is_null=True)
    for text in pa.array(time.names).filter(moments.is_null()).to_pylist():
        if not text.startswith("07/32/1998"):
            raise InputError(f"darpa98: '{text}' is not a time such as 06/01/1998-07:55. Get the file again.")
    seconds = np.append(moments.cast(pa.int64()).fill_null(0).to_numpy(), 0)
    weeks = (seconds - _DARPA_START) // (7 * 86400) + 1
    columns["time"] = Column(seconds.astype(float)[time.data])
    columns["attack"] = columns["attack"].map(lambda name: "normal" if name == "-" else name)
    return np.where((weeks >= 1) & (weeks <= 7), weeks, 0).astype(np.int16)[time.data]


_RECIPES = [
    Recipe(
        "gurekddcup-6percent",
        "6 Percent-GureKDDCup'99",
        "paper",
        [File("gureKddcup6percent.arff", rows=178_810)],
        cross_validated=True,
        download=Download(
            "https://raw.githubusercontent.com/trustathsh/ids-evaluation-IEEE-big-data/"
            "38a27509777377f7b6874b9f45acce1805b7ac49/data/gure-kdd-6-percent/gureKddcup6percent.arff",
            "one ARFF file",
            git_blob="3bd41d57943f5474e3c333145067f524a0c659d4",
        ),
    ),
    Recipe(
        "gurekddcup",
        "GureKDDCup'99",
        "paper",
        [
            File(
                f"Week{week}/{day}/gureKddcup-matched.list",
                week,
                pattern=rf".*week[ _]?{week}(?!\d|.*week[ _]?\d).*{day}.*/gureKddcup-matched\.list",
            )
            for week in range(1, 8)
            for day in _DAYS
        ],
        _gure_layout,
        _gure_mend,
        weeks=7,
        rows=2_759_494,
        settings={"service": Setting(("numeric", "nominal"), "the type of `service`, a port number in these files")},
        download=Download(
            "http://www.sc.ehu.es/acwaldap/gureKddcup/gureKDDCup/gureKddcup/complete_database/gureKddcup.tar.gz",
            "about 10 GB",
            only_when_named=True,
        ),
    ),
    Recipe(
        "unsw-nb15",
        "UNSW-NB15",
        "paper",
        [
            File("UNSW-NB15_1.csv", 1, 700_001, "7d851bbeabd27894ce39c8e78835c73341fc946652fb7743b9eff193b55eb511"),
            File("UNSW-NB15_2.csv", 2, 700_001, "6130ad02873cc6069ae695cf2844f2e8c2e9a9a1b7532dd82ab8f202757cacf8"),
            File("UNSW-NB15_3.csv", 3, 700_001, "ae990a96c3dfcd425ce2801aadb1727a34d5e0ae6d8215dbcdae60dedfaef640"),
            File("UNSW-NB15_4.csv", 4, 440_044, "cdf563692d51d405541dd659ddcdad9fa01f001f05fe9fc4b67f00ca12fbc96a"),
        ],
        _unsw_layout,
        _unsw_mend,
        weeks=4,
        settings={"class": Setting(("attack_cat", "Label"), "the class column; the other one is left out")},
        manual_steps=(
            "Download UNSW-NB15_1.csv to UNSW-NB15_4.csv by hand from "
            "https://research.unsw.edu.au/projects/unsw-nb15-dataset into the data folder's unsw-nb15/. "
            "UNSW_NB15_training-set.csv will not do: it has no addresses."
        ),
    ),
    Recipe(
        "cidds-001",
        "CIDDS-001",
        "paper",
        [
            File("CIDDS-001-internal-week1.csv", 1, 8_451_520),
            File("CIDDS-001-external-week1.csv", 1, only_if=("preparation", "B")),
            File("CIDDS-001-internal-week2.csv", 2, 10_310_733),
            File("CIDDS-001-external-week2.csv", 2, only_if=("preparation", "B")),
        ],
        _cidds_layout,
        _cidds_mend,
        weeks=2,
        settings={
            "preparation": Setting(
                ("A", "B"),
                "A: internal files, all NNNNN_N tokens as one value; B: external files too, rows with tokens left out",
            ),
            "class": Setting(("class", "attackType"), "the class column; the other labels are left out"),
            "date": Setting(("drop", "keep"), "`Date first seen`; kept, it is seconds since 1970"),
            "ports": Setting(("numeric", "nominal"), "the type of the two ports"),
            "mega": Setting(("1000000", "1048576"), "what `M` means in `Bytes`"),
        },
        public_names=frozenset(["PUBLIC", "DNS", "EXT_SERVER", "OPENSTACK_NET", "ATTACKER1", "ATTACKER2", "ATTACKER3"]),
        download=Download(
            "https://www.hs-coburg.de/wp-content/uploads/2024/11/CIDDS-001.zip",
            "403 MB",
            "5145d13b2c4ee278390743964f242759ffbf2823336dc7361b4d7255a04c54d9",
        ),
    ),
    Recipe(
        "darpa98",
        "DARPA 1998 (stand-in)",
        "stand-in",
        [File("darpa_original.csv")],
        lambda _: Layout({"source": "address", "destination": "address", "time": "nominal", "attack": "class"}, ","),
        _darpa_mend,
        weeks=7,
        download=Download(
            "https://raw.githubusercontent.com/Stream-AD/MIDAS/8193235/data/DARPA/darpa_original.zip",
            "3 MB",
            "1137f89e3f20ae9cccf2ba8cd1e0d8790e4accaaaae17c5cdf101a89937cf47f",
        ),
    ),
    Recipe("generated-demo", "Generated demo traffic", "generated", weeks=4, cross_validated=True),
]
DEMO = "generated-demo"


@cache
def recipes() -> dict[str, Recipe]:
    """Return every recipe by its name. An extension cannot take a built-in name."""
    registry: dict[str, Recipe] = {}
    for recipe in [*_RECIPES, *extensions.load_extensions(extensions.DATASETS)]:
        registry.setdefault(recipe.name, recipe)
    return registry


def real_recipes() -> list[Recipe]:
    """List the recipes of the datasets that are not generated."""
    return [recipe for recipe in recipes().values() if recipe.role != "generated"]


def find_recipe(name: str) -> Recipe:
    if name.lower() not in recipes():
        raise InputError(f"There is no dataset '{name}'. {suggest(name, recipes())}")
    return recipes()[name.lower()]


@dataclass(frozen=True)
class DatasetChoices:
    """Where the datasets are, which of them the user wants, and the assumptions that the user changes."""

    folder: Path
    only: Sequence[str] = ()
    assignments: Sequence[str] = ()  # each DATASET.KEY=VALUE

    def __post_init__(self) -> None:
        # A mistyped name is refused before any work.
        self.recipes()
        choose_settings(self.assignments)

    def recipes(self) -> list[Recipe]:
        """List the datasets that the user named, or else all that are not generated."""
        return [find_recipe(name) for name in self.only] or real_recipes()

    def settings(self, recipe: Recipe) -> Settings:
        """Return the value of each assumption of one dataset."""
        return choose_settings(self.assignments)[recipe.name]


def choose_settings(assignments: Sequence[str]) -> dict[str, dict[str, str]]:
    """Every recipe's settings, after `DATASET.KEY=VALUE` assignments."""
    chosen = {name: {key: s.choices[0] for key, s in recipe.settings.items()} for name, recipe in recipes().items()}
    for assignment in assignments:
        if not (parts := re.fullmatch(r"([^.=]+)\.([^=]+)=(.*)", assignment)):
            raise InputError(f"--set {assignment}: write DATASET.KEY=VALUE, such as cidds-001.class=attackType.")
        recipe, key, value = find_recipe(parts[1]), parts[2], parts[3]
        if key not in recipe.settings:
            others = suggest(key, recipe.settings) if recipe.settings else "It has none."
            raise InputError(f"{recipe.name} has no setting '{key}'. {others}")
        if value not in (choices := recipe.settings[key].choices):
            raise InputError(f"{recipe.name}.{key} cannot be '{value}'. Choose from: {', '.join(choices)}.")
        chosen[recipe.name][key] = value
    return chosen
