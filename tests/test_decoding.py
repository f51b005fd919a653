import io

import pytest

from tichu_sim import InputError
from tichu_sim.decoding import decode, stream_lines

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
WESTERN = ["Bob", "Jürg", "é", "€5", "ÄÖÜäöü", "«Ñu»", "°_°", "„viel Spaß“"]
OTHERS = ["Γιώργος", "Иван", "小明", "😀"]
NAMES = [(name, one) for one in ENCODINGS for name in WESTERN + OTHERS * (one != "cp1252")]


@pytest.mark.parametrize(("name", "encoding"), NAMES)
def test_the_shortest_files_keep_their_text(name, encoding):
    for text in (f'title="{name}"', f'title = "{name}"\n', f"# {name}\ndeals = 10\n", "seed=1"):
        assert decode(text.replace("\n", "\r\n").encode(encoding), "cup.toml") == text


@pytest.mark.parametrize("encoding", ENCODINGS[:-1])
def test_a_stream_may_be_cut_anywhere_by_the_look_at_its_start(encoding):
    for shift in range(20):
        text = "=" * shift + "(0)Иван😀 passt.\n" * 100
        stream = io.BufferedReader(io.BytesIO(text.encode(encoding)))
        assert "".join(stream_lines(stream, "game.tch", 40)) == text


def test_a_comment_that_names_an_encoding_is_only_a_comment():
    text = '# encoding: cp1252\ntitle = "é"\n'
    assert decode(text.encode(), "cup.toml") == text


def test_a_byte_in_no_encoding_is_refused_in_a_config_and_replaced_in_a_log():
    with pytest.raises(InputError, match=r"cup\.toml: not text"):
        decode(b'title = "\x81"', "cup.toml")
    stream = io.BufferedReader(io.BytesIO(b"(0)J\xfcrg\x81 passt.\n"))
    assert list(stream_lines(stream, "game.tch", 40)) == ["(0)Jürg\ufffd passt.\n"]
