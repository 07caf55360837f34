"""Times are read as they are meant, or refused."""

import pandas as pd
import pytest

from harness.errors import InputError
from tests.flows.forms import FORMS, FRAME, changed, lines, read

MOMENTS = pd.date_range("2024-02-01", periods=300, freq="20min")
DAYS = [72, 72, 72, 72, 12]


def by_day(folder, cells, **choices):
    return read(folder, changed(when=cells), by_time="when:day", **choices).summary


@pytest.mark.parametrize(
    "layout",
    [
        "%Y%m%d%H%M%S",
        "%Y%m%d%H%M",
        "%Y%m%d%H%M%S.0",
        "%Y%m%dT%H%M%SZ",
        "%Y/%m/%d.%H:%M:%S.%f",
        "%Y-%m-%dT%H:%M:%S.%f+0000",
        "%a %b %d %H:%M:%S UTC %Y",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%B %d, %Y %I:%M %p",
    ],
)
def test_spellings_that_need_no_format(tmp_path, layout):
    summary = by_day(tmp_path, MOMENTS.strftime(layout))
    assert summary.periods == DAYS
    assert summary.notes[0] == "Period 1: 2024-02-01 00:00:00 UTC to 2024-02-01 23:40:00 UTC"
    assert summary.notes[4] == "Period 5: 2024-02-05 00:00:00 UTC to 2024-02-05 03:40:00 UTC"


def test_zones_and_seconds_may_differ_from_cell_to_cell(tmp_path):
    summary = by_day(
        tmp_path, ["13/07/2017 23:30", "14/07/2017 01:30:15 +02:00", "13/07/2017 7:30:00.5 PM -0500"] * 100
    )
    assert summary.periods == [200, 100]


@pytest.mark.parametrize(
    ("layout", "given", "problem"),
    [
        ("%y-%m-%d %H:%M", None, "ambiguous"),
        ("%d/%m/%Y %H:%M", None, "ambiguous"),
        ("%Y%m%d%H", None, "ambiguous"),
        ("%d%m%Y%H%M%S", None, "without a format"),
        ("%y%m%d%H%M%S", None, "without a format"),
        ("%m/%d.%H:%M:%S.%f", "%m/%d.%T.%f", "has no year"),
        ("%b %d %H:%M:%S", None, "has no year"),
        ("%Y-%m-%d %H:%M CST", None, "without a format"),
    ],
)
def test_spellings_that_need_a_format(tmp_path, layout, given, problem):
    cells = (MOMENTS + pd.Timedelta(days=28)).strftime(layout)  # from the leap day into March
    if layout.startswith("%d/"):
        cells = ["02/01/2024 10:00"] * 72 + ["03/01/2024 10:00"] * 72 + list(MOMENTS[:156].strftime(layout))
    with pytest.raises(InputError, match=f"{problem}.*--time-format"):
        by_day(tmp_path, cells)
    assert by_day(tmp_path, cells, time_format=given or layout).periods == DAYS


@pytest.mark.parametrize(
    ("cells", "layout", "message"),
    [
        (["10:00:00", "11:00:00"], None, "have no date.*--time-format"),
        (["10:00:00", "11:00:00"], "%T", "have no date"),
        (["12/31 10:00", "01/01 10:00"], "%m/%d %H:%M", "New Year"),
        (["2024-01-02", "2024-01-03"], "%d.%m.%Y", "row 1, column 'when': '2024-01-02' does not fit"),
        (["2024-01-02", "2024-01-03"], "%Y-%Q-%d", "cannot be used"),
        (["2024-01-02 10:00", "2024-01-03 25:00"], None, "row 2"),
    ],
)
def test_times_that_cannot_give_periods(tmp_path, cells, layout, message):
    with pytest.raises(InputError, match=message):
        by_day(tmp_path, cells * 150, time_format=layout)


def test_times_that_give_the_same_periods_either_way_are_shown_as_written(tmp_path):
    summary = read(tmp_path, changed(when=["3/7/2017 8:55", "3/7/2017 9:05"] * 150), by_time="when:hour").summary
    assert summary.notes[1] == "Period 2: '3/7/2017 9:05' to '3/7/2017 9:05'"


def test_a_date_and_a_time_in_two_columns(tmp_path):
    text = changed(date=MOMENTS.strftime("%Y-%m-%d"), time=MOMENTS.strftime("%H:%M:%S"))
    assert read(tmp_path, text, by_time="date+time:hour").summary.periods == [3] * 100


def test_a_clock_is_seconds_since_midnight(tmp_path):
    flows = read(tmp_path, changed(start="01:00:01.5", duration="00:01:00.250"), keep=["start"])
    assert (flows.columns["start"].data[0], flows.columns["duration"].data[0]) == (3601.5, 60.25)


@pytest.mark.parametrize(
    ("java", "layout"), [("yyyyMMddHHmmss", "%Y%m%d%H%M%S"), ("MM/dd/yy 'at' H", "%m/%d/%y at %H")]
)
def test_the_format_of_an_arff_header_is_obeyed(tmp_path, java, layout):
    header = [
        "@relation r",
        f'@attribute t date "{java}"',
        "@attribute src string",
        "@attribute attack string",
        "@data",
    ]
    rows = (
        f"'{when}',{src},{attack}"
        for when, src, attack in zip(MOMENTS.strftime(layout), FRAME.src, FRAME.attack, strict=True)
    )
    assert read(tmp_path, lines(*header, *rows), by_time="t:day", time_format="%d.%m.%Y").summary.periods == DAYS


def test_files_may_write_their_times_differently(tmp_path):
    forms = [FORMS["Zeek"], changed(ts="2024-02-01 10:00:00"), FRAME.assign(ts=pd.Timestamp("2024-02-03")).to_parquet()]
    assert read(tmp_path, forms, by_time="ts:day").summary.periods == [300, 300, 300]
