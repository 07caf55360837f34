"""The recipes of GureKDDCup'99: the 6-percent sample of the paper's Table 1, and the full seven weeks."""

from harness.datasets.layouts import ArffLayout, HeaderlessLayout
from harness.datasets.mending import blank_is_normal
from harness.datasets.recipe import Columns, Download, File, Recipe, Setting, Settings
from harness.flows.table import Array, ColumnKind

_WEEKS = 7
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_COLUMNS = """
    connection_number start_time orig_port resp_port orig_ip resp_ip duration protocol_type service flag
    src_bytes dst_bytes land wrong_fragment urgent hot num_failed_logins logged_in num_compromised root_shell
    su_attempted num_root num_file_creations num_shells num_access_files num_outbound_cmds is_hot_login is_guest_login
    count srv_count serror_rate srv_serror_rate rerror_rate srv_rerror_rate same_srv_rate diff_srv_rate
    srv_diff_host_rate dst_host_count dst_host_srv_count dst_host_same_srv_rate dst_host_diff_srv_rate
    dst_host_same_src_port_rate dst_host_srv_diff_host_rate dst_host_serror_rate dst_host_srv_serror_rate
    dst_host_rerror_rate dst_host_srv_rerror_rate class
"""
_NOMINAL_COLUMNS = ("protocol_type", "flag", "land", "logged_in", "root_shell", "is_hot_login", "is_guest_login")


def _layout(settings: Settings) -> HeaderlessLayout:
    kinds = dict.fromkeys(_COLUMNS.split(), ColumnKind.NUMERIC)
    for name in _NOMINAL_COLUMNS:
        kinds[name] = ColumnKind.NOMINAL
    kinds["orig_ip"] = ColumnKind.ADDRESS
    kinds["resp_ip"] = ColumnKind.ADDRESS
    kinds["service"] = ColumnKind(settings["service"])
    kinds["class"] = ColumnKind.CLASS
    return HeaderlessLayout(kinds, separator=" ")


def _mend(columns: Columns, week: Array, settings: Settings) -> Array:
    columns["class"] = blank_is_normal(columns["class"])
    return week


def _daily_file(week: int, day: str) -> File:
    # The depth of the folders is uncertain, so the week that counts is the last one that the path names.
    this_week = rf"week[ _]?{week}(?!\d)"
    no_later_week = r"(?!.*week[ _]?\d)"
    pattern = rf".*{this_week}{no_later_week}.*{day}.*/gureKddcup-matched\.list"
    return File(f"Week{week}/{day}/gureKddcup-matched.list", week=week, pattern=pattern)


GUREKDDCUP_6_PERCENT = Recipe(
    name="gurekddcup-6percent",
    title="6 Percent-GureKDDCup'99",
    role="paper",
    files=[File("gureKddcup6percent.arff", rows=178_810)],
    # By position, because the names in the official file are not known for sure.
    layout=ArffLayout(addresses=[4, 5], label=-1, attribute_count=48),
    cross_validated=True,
    identifiers=[0],
    times=[1],
    ports=[2, 3],
    download=Download(
        url=(
            "https://raw.githubusercontent.com/trustathsh/ids-evaluation-IEEE-big-data/"
            "38a27509777377f7b6874b9f45acce1805b7ac49/data/gure-kdd-6-percent/gureKddcup6percent.arff"
        ),
        size="one ARFF file",
        git_blob="3bd41d57943f5474e3c333145067f524a0c659d4",
    ),
)

GUREKDDCUP = Recipe(
    name="gurekddcup",
    title="GureKDDCup'99",
    role="paper",
    files=[_daily_file(week, day) for week in range(1, _WEEKS + 1) for day in _DAYS],
    layout=_layout,
    mend=_mend,
    weeks=_WEEKS,
    rows=2_759_494,
    settings={"service": Setting(("numeric", "nominal"), "the type of `service`, a port number in these files")},
    identifiers=["connection_number"],
    times=["start_time"],
    ports=["orig_port", "resp_port"],
    download=Download(
        url="http://www.sc.ehu.es/acwaldap/gureKddcup/gureKDDCup/gureKddcup/complete_database/gureKddcup.tar.gz",
        size="about 10 GB",
        only_when_named=True,
    ),
)
