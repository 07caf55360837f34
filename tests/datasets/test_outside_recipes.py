"""Recipes as another package would write them."""

import subprocess
import sys

import pytest

from harness.datasets.finding import find_files
from harness.datasets.generated import generated_demo
from harness.datasets.layouts import UNUSED, ArffLayout, DelimitedLayout, HeaderlessLayout
from harness.datasets.reader import read_dataset
from harness.datasets.recipe import File, Recipe
from harness.errors import InputError
from harness.flows.table import ColumnKind
from tests.support import ROOT

ARFF = """\
@relation generated
@attribute verdict {bad,good}
@attribute client string
@attribute seen date "yyyy-MM-dd HH:mm:ss"
@attribute proto {udp,tcp}
@attribute remark string
@attribute server {192.0.2.1,192.0.2.2}
@attribute bytes numeric
@data
good,010.000.000.001,"1970-01-02 00:00:00",tcp,first,192.0.2.2,40
bad,10.0.0.2,"1970-01-02 00:01:00",udp,second,192.0.2.1,1500
"""


def read(folder, layout, *contents):
    """Write one file for each week, and read them all with the layout."""
    files = [File(f"week{week}", week) for week in range(1, len(contents) + 1)]
    for file, content in zip(files, contents, strict=True):
        (folder / file.name).write_text(content)
    recipe = Recipe("campus", "Campus flows", files=files, layout=layout, weeks=len(files))
    return read_dataset(recipe, {}, find_files(recipe, {}, folder), folder)


@pytest.mark.parametrize(
    "layout",
    [
        ArffLayout(addresses=["client", "server"], label="verdict", unused=["remark"]),
        ArffLayout(addresses=[1, -2], label=0, unused=[4], attribute_count=7),
    ],
)
def test_an_arff_file_of_another_shape(tmp_path, layout):
    flows = read(tmp_path, layout, ARFF, ARFF)
    assert list(flows.columns) == ["client", "seen", "proto", "server", "bytes", "verdict"]
    assert flows.summary.addresses == ["client", "server"]
    assert (flows.summary.classes, flows.summary.periods) == ({"bad": 2, "good": 2}, [2, 2])
    assert list(flows.summary.left_out) == ["remark"]
    assert flows.columns["client"].values == ("10.0.0.1", "10.0.0.2")
    assert flows.columns["proto"].values == ("udp", "tcp")
    assert flows.columns["seen"].data.tolist() == [86400, 86460] * 2


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (ArffLayout(addresses=["clients"]), "no attribute 'clients'. Did you mean 'client'"),
        (ArffLayout(addresses=[7]), "none is at position 7"),
        (ArffLayout(addresses=[4, 5], attribute_count=48), "declares 7 attributes, but 48 are expected"),
    ],
)
def test_an_arff_file_that_does_not_fit_its_layout(tmp_path, layout, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, layout, ARFF)


def test_arff_files_that_disagree(tmp_path):
    layout = ArffLayout(addresses=["client", "server"], label="verdict", unused=["remark"])
    with pytest.raises(InputError, match="week1 and week2 must declare the same attributes"):
        read(tmp_path, layout, ARFF, ARFF.replace("bytes", "packets"))


def test_delimited_files_with_and_without_a_header(tmp_path):
    kinds = {"id": UNUSED, "src": ColumnKind.ADDRESS, "attack": ColumnKind.CLASS}
    rows = "1;10.0.0.1;scan\n2;10.0.0.2;normal\n"
    with_header = read(tmp_path, DelimitedLayout(kinds), "ID;Src;Attack\n" + rows)
    without_header = read(tmp_path, HeaderlessLayout(kinds, separator=";"), rows)
    assert with_header.summary == without_header.summary
    assert list(with_header.columns) == ["src", "attack"]


def test_a_generated_recipe_brings_its_own_generator(tmp_path):
    table = generated_demo(weeks=1)
    recipe = Recipe("small", "Generated", role="generated", generate=lambda: table)
    assert read_dataset(recipe, {}, [], tmp_path).label is table.label


def test_the_defaults_of_a_short_recipe():
    recipe = Recipe("campus", "Campus flows", files=[File("flows.arff")], layout=ArffLayout(["src"]))
    assert recipe.cross_validated
    assert recipe.how_to_get == "Put flows.arff into the data folder's campus/."


def test_mistakes_in_a_recipe():
    layout = ArffLayout(["src"])
    with pytest.raises(InputError, match="Give a ColumnKind"):
        DelimitedLayout({"src": "address", "attack": ColumnKind.CLASS})
    with pytest.raises(InputError, match="exactly one"):
        HeaderlessLayout({"src": ColumnKind.ADDRESS})
    with pytest.raises(InputError, match="needs `files` and a `layout`"):
        Recipe("campus", "Campus flows", files=[File("flows.arff")])
    with pytest.raises(InputError, match="lower case"):
        Recipe("Campus", "Campus flows", files=[File("flows.arff")], layout=layout)
    with pytest.raises(InputError, match="has weeks=1"):
        Recipe("campus", "Campus flows", files=[File("flows.arff", week=2)], layout=layout)


def test_the_catalogue_does_not_import_pandas():
    code = "import sys, harness.datasets.catalogue; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
