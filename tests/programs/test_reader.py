"""Whatever a program writes, the reader gives an answer of the right kind or a ProgramError."""

import json
import time

import pytest
from hypothesis import given, settings, strategies as st

from tichu_sim import parse_cards
from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.plugins.faults import ProgramError
from tichu_sim.plugins.programs.lines import MAX_DEPTH, MAX_LINE, Lines, parse_line
from tichu_sim.plugins.programs.replies import answer_in, hooks_in
from tichu_sim.plugins.strategy import HOOKS

WORDS = st.sampled_from([*CARD_NAMES[:6], *HOOKS, "[", "{", '"', "\\"]) | st.text(max_size=5)
SCALARS = st.none() | st.booleans() | st.integers() | st.integers(0, 3) | WORDS
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
KEYS = ("id", "answer", "notes", "error", "protocol", "hooks", "compiling")
REPLIES = st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3).map(
    lambda some: json.dumps({"id": 1, "protocol": 1} | some).encode()
)
thoroughly = settings(max_examples=300, deadline=None, derandomize=True)


@st.composite
def damaged(draw):
    line = draw(REPLIES)
    start = draw(st.integers(0, len(line)))
    return line[:start] + draw(st.binary(max_size=3)) + line[start + draw(st.integers(0, 3)) :]


def read_or_refused(line, hook):
    try:
        answer, notes = answer_in(line, 1, hook)
    except ProgramError as error:
        assert len(str(error)) < 400 and "\n" not in str(error) and "\x1b" not in str(error)
        str(error).encode()
    else:
        if hook == "exchange":
            assert len(answer) == sum(answer).bit_count() == 3
        else:
            assert type(answer) is (bool if hook in ("grand", "tichu") else int)
        assert notes is None or (notes.isascii() and b"\n" not in notes)
        assert notes is None or "notes" in parse_line(b'{"notes":%b}' % notes)
    try:
        assert (hooks_in(line) or set()) <= set(HOOKS)
    except ProgramError as error:
        assert len(str(error).encode()) < 2000


@thoroughly
@given(st.binary(max_size=40) | REPLIES | damaged(), st.sampled_from(HOOKS))
def test_any_line_is_read_or_refused_in_a_short_message(line, hook):
    read_or_refused(line, hook)


@thoroughly
@given(VALUES, st.integers(0, 2559), st.booleans())
def test_an_answer_and_its_notes_are_read_as_written(notes, index, is_ascii):
    line = json.dumps({"notes": notes, "answer": index, "id": 7, "x": 1}, ensure_ascii=is_ascii)
    answer, kept = answer_in(line.encode(), 7, "play")
    assert answer == index and json.loads(kept) == notes


@thoroughly
@given(st.lists(st.binary(max_size=9) | st.just(b"\n"), max_size=12))
def test_lines_do_not_depend_on_how_the_bytes_arrive(pieces):
    lines, found = Lines(), []
    for piece in pieces:
        lines.add(piece)
        found += iter(lines.take, None)
    assert found == b"".join(pieces).split(b"\n")[:-1]


@pytest.mark.parametrize(
    ("line", "hook", "answer"),
    [
        (b'\xef\xbb\xbf {"id": 1, "answer": 2}\r', "play", 2),
        (b'{"id": 1.0, "answer": 2.0, "error": null}', "play", 2),
        (b'{"id": 1, "answer": false}', "grand", False),
        (
            b'{"id":1,"answer":["Dog","Ar","2g"]}',
            "exchange",
            [*map(parse_cards, ["Dog", "Ar", "2g"])],
        ),
    ],
)
def test_answers_as_other_languages_write_them(line, hook, answer):
    assert answer_in(line, 1, hook) == (answer, None)


@pytest.mark.parametrize(
    ("line", "hook", "complaint"),
    [
        (b"thinking...", "play", "'thinking...', which is not JSON.*standard error"),
        (b"", "play", "not JSON"),
        (b"3", "play", "not a JSON object"),
        (b"\xff", "play", "not UTF-8"),
        (b'{"id": 1, "answer": NaN}', "play", "not JSON"),
        (b'{"id": 1, "answer": 0, "notes": 1e999}', "play", "not JSON"),
        (b'{"id": 1}', "play", 'no "answer"'),
        (b'{"id": 0, "answer": 0}', "play", 'the "id" of its question'),
        (b'{"id": true, "answer": 0}', "play", 'the "id" of its question'),
        (b'{"id": 1, "answer": true}', "play", "illegal answer: true"),
        (b'{"id": 1, "answer": "0"}', "play", 'illegal answer: "0"'),
        (b'{"id": 1, "answer": 0.5}', "play", "illegal answer: 0.5"),
        (b'{"id": 1, "answer": 1}', "grand", "not true or false"),
        (b'{"id": 1, "answer": ["2r", "2r", "3r"]}', "exchange", "three different cards"),
        (b'{"id": 1, "error": "no\\u001b idea"}', "play", r"gave up: no\\x1b idea"),
    ],
)
def test_rubbish_is_named(line, hook, complaint):
    with pytest.raises(ProgramError, match=complaint):
        answer_in(line, 1, hook)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b'{"protocol": 2}', "named protocol 2 in place of 1"),
        (b'{"protocol": 1, "hooks": ["paly"]}', "Did you mean 'play'"),
        (b'{"protocol": 1, "hooks": "play"}', "no list"),
        (b'{"id": 1, "answer": 0}', "greeted with"),
    ],
)
def test_a_bad_greeting_is_named(line, complaint):
    with pytest.raises(ProgramError, match=complaint):
        hooks_in(line)


def test_the_limit_on_a_lines_length():
    lines = Lines()
    lines.add(b"x" * MAX_LINE + b"\n" + b"x" * (MAX_LINE + 1))
    assert len(lines.take()) == MAX_LINE
    with pytest.raises(ProgramError, match="flooded its standard output"):
        lines.take()


def test_the_limit_on_depth():
    def nested(depth):
        return b'{"a":"[[","notes":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    assert "notes" in parse_line(nested(MAX_DEPTH))
    with pytest.raises(ValueError, match="nested more than"):
        parse_line(nested(MAX_DEPTH + 1))


@pytest.mark.parametrize("filler", [b"[", b'"', b"\\", b'\\"', b"9", b'{"a":', b'"\\', b" "])
def test_the_longest_rubbish_is_refused_in_linear_time(filler):
    def seconds(size):
        start = time.process_time()
        with pytest.raises(ProgramError):
            answer_in(
                b'{"id":1,"answer":' + b"[]" * 40 * (filler != b"9") + filler * size, 1, "play"
            )
        return time.process_time() - start

    assert seconds(MAX_LINE // len(filler)) < 1  # a quadratic reader would take minutes
