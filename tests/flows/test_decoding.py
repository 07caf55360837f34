"""Text is read as it was written, in each supported encoding, or else refused."""

import io
import tracemalloc

import pytest

from harness.errors import InputError
from harness.flows import decoding
from harness.flows.sources import read_text, text_chunks
from tests.flows.forms import save

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
WESTERN_WORDS = ["bot", "é", "détecté", "µs", "€", "ÄÖÜß", "“naïve”", "a\xa0b"]
OTHER_WORDS = ["атака", "攻撃", "😀"]
ROW = "10.0.0.1;192.0.2.7;80;0,5;normal\n"


def decoded(content):
    return "".join(chunk.text for chunk in text_chunks("flows", io.BytesIO(content)))


def words_in(encoding):
    return WESTERN_WORDS if encoding == "cp1252" else WESTERN_WORDS + OTHER_WORDS


@pytest.mark.parametrize("plain_rows", [0, 3, 300, 20_000])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_one_word_after_plain_rows(encoding, plain_rows):
    for word in words_in(encoding):
        text = ROW * plain_rows + ROW.replace("normal", word)
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_sample_may_end_inside_a_character(encoding):
    for word in ["é", "€", *OTHER_WORDS]:
        for shift in range(4):
            text = ROW + word + "x" * shift + word * 3000 + "\n"
            assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_one_word_in_every_row(encoding):
    for word in words_in(encoding):
        text = ROW.replace("normal", word) * 300
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("shift", [-2, -1, 0, 1])
def test_the_first_accent_on_the_border_of_two_pieces(encoding, shift):
    text = (ROW * 20_000)[: decoding._PIECE_BYTES + shift] + "€\n"
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(4096), "binary file"),
        (bytes(2**22), "binary file"),
        (ROW.encode("utf-32"), "binary file"),
        ((ROW * 50 + "\0" + ROW * 50).encode(), "NUL bytes"),
        (("é" + ROW * 500).encode() + "é\n".encode("cp1252"), "not in one encoding"),
    ],
    ids=["zeros", "zeros past the line limit", "UTF-32", "one NUL", "two encodings"],
)
def test_what_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_text(save(tmp_path, content)[0])


def test_memory_stays_flat():
    stream = io.BytesIO((ROW * 2_000_000 + "é\n").encode("cp1252"))
    decoded("é\n".encode("cp1252"))  # the library loads its models once
    tracemalloc.start()
    try:
        for chunk in text_chunks("flows", stream):
            last = chunk
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert last.text.endswith("é\n")
    assert peak < 24 * 2**20
