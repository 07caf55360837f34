"""Bad input gets one message that names the file, the place and the remedy."""

import gzip
import random
from contextlib import suppress

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import InputError
from harness.flows import formats, limits
from harness.flows.choices import ColumnChoices
from harness.flows.lists import read_exempt
from harness.flows.load import load
from tests.flows.forms import CLEAN, FORMS, FRAME, HEADER, ROWS, cells, changed, lines, read, save, zipped
from tests.support import NO_JAVA, iptrunc

BAD = {
    "no column 'attack'. Did you mean 'atack'": CLEAN.replace("attack", "atack"),
    "no column holds IP addresses": FRAME.drop(columns=["src", "dst"]).to_csv(index=False),
    "one class only": changed(attack="normal"),
    "is empty": "",
    "has no rows": HEADER,
    "binary file": bytes(range(256)) * 9,
    "line 203: the row has 8 columns, but 7": lines("A title", HEADER, *ROWS[:200], ROWS[200] + ",x", *ROWS[201:]),
    "line 301: the row has 2 columns": lines(HEADER, *ROWS[:-1]) + "10.0.0.1,10.",
    "line 4: a quote is never closed": lines(HEADER, *ROWS[:2], '10.0.0.1,10.0.0.2,1,tcp,1,1,"bot', *ROWS[2:]),
    "line 2: a quote is never closed": lines(
        HEADER, '10.0.0.1,10.0.0.2,1,"tcp,1,1,bot', *ROWS[:2], '10.0.0.1,10.0.0.2,1,tcp",1,1,bot', *ROWS[2:]
    ),
    "line 4: the header is repeated": lines(HEADER, *ROWS[:2], HEADER.replace("src,dst", "dst,src"), *ROWS[2:]),
    "no header row": lines(*ROWS),
    "1 has no column 'attack'": [CLEAN, FRAME.drop(columns="attack").to_csv(index=False)],
    "`nfdump -o csv`": lines(
        "Date first seen          Duration Proto      Src IP Addr:Port          Dst IP Addr:Port   Packets",
        "2024-01-02 10:00:00.000     0.100 UDP        192.0.2.1:53    ->      192.0.2.2:4000         1",
    ),
    "lost their dots": changed(src=["192168100101", *FRAME.src[1:]]),
    "Remove the weight": FORMS["ARFF"] + ROWS[0] + ",{2}\n",
    "cut off or damaged": gzip.compress(CLEAN.encode())[:-200],
    "office document": zipped(**{"[Content_Types].xml": "<x/>"}),
    "line 3: JSON parse error": '{"attack": 1}\n\n{"attack": \n',
    "one JSON array": FRAME.to_json(orient="records"),
    "SparseToNonSparse": FORMS["ARFF"] + "{0 a}\n",
    "decimal comma or a thousands separator": FRAME.assign(duration="1,234").to_csv(index=False, sep="\t"),
    "2,001 columns, past the limit": lines(*[",".join(f"c{n}" for n in range(limits.COLUMNS + 1))] * 2),
    "classes, past the limit": lines(HEADER, *(f"10.0.0.1,10.0.0.2,1,tcp,1,1,c{n}" for n in range(1001))),
    "line past the limit": CLEAN + "x" * 2 * limits.LINE_BYTES,
}


@pytest.mark.parametrize("message", BAD)
def test_the_message(tmp_path, message):
    with pytest.raises(InputError) as raised:
        read(tmp_path, BAD[message])
    assert message in str(raised.value)
    assert "flows é" in str(raised.value)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "day first or month first"),
        (["2024-01-02", "soon"], "row 2, column 'when': 'soon' is not a time"),
        (["2024-01-02", ""], "row 2 has no time"),
        (["2024-01-02 01:00", "2024-01-02 02:00"], "one period"),
    ],
)
def test_bad_times(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, changed(when=cells * 150), by_time="when:day")


def test_a_file_that_unpacks_past_the_limit(tmp_path):
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read(tmp_path, gzip.compress(b"1,2,3,4\n" * 2**20) * 64)


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        (CLEAN, ["--label", "atack"], "Did you mean 'attack'?"),
        (lines(HEADER, *ROWS[:8]), ["--label", "attack"], "fewer than 10 folds"),
        (CLEAN, ["--label", "attack", "--by-file"], "two files or more"),
        (CLEAN, ["--label", "attack", "--classifier", "J84"], "no classifier 'J84'"),
        (CLEAN, ["--label", "attack", "--label-pattern", "("], "not a regular expression"),
        (CLEAN, ["--label", "attack"], "JAVA_HOME is /no/java/here"),
    ],
    ids=range(6),
)
def test_the_command_gives_status_2_and_writes_nothing(tmp_path, form, options, message):
    [path] = save(tmp_path, form)
    assert message in iptrunc(
        "study", path, *options, "--out", tmp_path / "out", "--cache", tmp_path / "c", status=2, env=NO_JAVA
    )
    assert not (tmp_path / "out").exists()
    assert path.read_text() == form


EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.binary(max_size=4) | st.text("\n\r\"',;\t{}#@%? -.0e\\", max_size=4).map(str.encode),
)


@settings(max_examples=600)
@given(
    st.sampled_from([name for name, form in FORMS.items() if not isinstance(form, list)]),
    st.lists(EDITS, min_size=1, max_size=4),
    st.booleans(),
)
def test_any_damage_gives_a_table_or_a_message(tmp_path, form, edits, cut):
    content = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    for place, removed, inserted in edits:
        at = int(place**3 * len(content))  # the header deserves most of them
        content = content[:at] + inserted + content[at + removed :]
    with suppress(InputError):
        flows = read(tmp_path, content[: at + 200] if cut else content)
        assert {len(column.data) for column in flows.columns.values()} == {flows.summary.rows}


TRIALS = 30  # for each form
LINE_FORMS = [
    "Windows-1252",
    "tabs",
    "spaces",
    "semicolons and decimal commas",
    "all quoted",
    "ARFF",
    "JSON lines",
    "Zeek",
]
STRAY_TEXT = ["", "\n", "\r", '"', '"', "'", ",", ";", "\t", " ", "{", "}", "#", "%", "?", "-", ".", "0", "e", "\\"]
ORIGINAL_ROWS = list(FRAME.fillna(-1).itertuples(index=False, name=None))


def damage_some_rows(text, generator):
    """Return the text with a few of its rows edited, and the original values of all the other rows."""
    file_lines = text.splitlines()
    not_rows = ("#", "%", "@")
    row_lines = [number for number, line in enumerate(file_lines) if line and not line.startswith(not_rows)]
    row_lines = row_lines[-len(ORIGINAL_ROWS) :]  # without a header
    # One kind of damage in several rows, since a second stray quote can close the first.
    stray = generator.choice(STRAY_TEXT)
    touched = generator.sample(range(len(row_lines)), generator.randint(1, 3))
    for row in touched:
        line = file_lines[row_lines[row]]
        start = generator.randint(0, len(line))
        end = start + generator.choice([0, 0, 1, 5])
        file_lines[row_lines[row]] = line[:start] + stray + line[end:]
    untouched = [values for row, values in enumerate(ORIGINAL_ROWS) if row not in touched]
    return lines(*file_lines), untouched


def first_row_not_read(expected, found):
    """Return the first expected row that is not among those found, in order, or None if all are."""
    remaining = iter(found)
    for row in expected:
        if row not in remaining:  # this consumes `remaining` up to the row
            return row
    return None


@pytest.mark.parametrize("form", LINE_FORMS)
def test_damage_to_some_rows_gives_a_message_or_leaves_the_others_as_they_were(tmp_path, form):
    encoding = "cp1252" if form == "Windows-1252" else "utf-8"
    [path] = save(tmp_path, FORMS[form])
    original = path.read_text(encoding)
    tables = 0
    for seed in range(TRIALS):
        text, untouched = damage_some_rows(original, random.Random(f"{form} {seed}"))
        path.write_text(text, encoding)
        try:
            columns = cells(load([path], [], ColumnChoices("attack")))
        except InputError:
            continue
        tables += 1
        # A damaged key in JSON adds a column, which is no misreading.
        rows = zip(*(columns[name] for name in FRAME), strict=True)
        assert first_row_not_read(untouched, rows) is None, f"seed {seed}"
    assert tables > 0


@pytest.mark.parametrize("bug", [RuntimeError, RecursionError, NotImplementedError, pa.ArrowInvalid, pa.ArrowTypeError])
def test_a_bug_in_a_reader_is_not_called_damage(tmp_path, monkeypatch, bug):
    def broken_reader(*arguments):
        raise bug("ours")

    monkeypatch.setattr(formats, "read_delimited", broken_reader)
    with pytest.raises(bug, match="ours"):
        read(tmp_path, gzip.compress(CLEAN.encode()))


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(6, 99, "zip file version"), (8, 1, "encrypted"), (10, 99, "not supported")]
)
def test_a_zip_that_zipfile_cannot_open(tmp_path, offset, value, cause):
    content = bytearray(zipped(flows=CLEAN))
    directory_entry = content.rindex(b"PK\x01\x02")
    content[directory_entry + offset] = value
    with pytest.raises(InputError, match=f"cannot be read .*{cause}"):
        read(tmp_path, bytes(content))


def test_lists_of_addresses(tmp_path):
    [path] = save(
        tmp_path, "ip,note\r\n# remark\r\n010.0.0.1, bot\r\n\r\n192.0.2.0/24 ; SBL1\r\n::FFFF:1.2.3.4".encode("utf-16")
    )
    assert list(map(str, read_exempt(path))) == ["10.0.0.1", "192.0.2.0/24", "1.2.3.4"]
    with pytest.raises(InputError, match="line 2"):
        read_exempt(save(tmp_path, "10.0.0.1\n10.0.0.256\n")[0])


@pytest.mark.parametrize("line", ["10.0.4.7/2", "10.0.4.7/24", "203.0.113.5,10.0.4.7", "10.0.0.1 - 10.0.0.9"])
def test_an_exempt_line_that_may_exempt_too_much(tmp_path, line):
    with pytest.raises(InputError, match="line 2"):
        read_exempt(save(tmp_path, f"192.0.2.1\n{line}\n")[0])
