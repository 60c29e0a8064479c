import pytest

from tradewind.runner import log_reading

TEXT = "first\n" + "é🙂" * 9 + "\n\nlast"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "log").write_text(TEXT, encoding="utf-8")
    return tmp_path / "log"


@pytest.mark.parametrize("limit", [1, 5, 7, 16, 1000])
def test_pieces_add_up_to_the_log_in_both_directions(path, limit):
    forwards, piece = "", log_reading.Piece()
    while (piece := log_reading.read(path, piece.end, limit)).text:
        forwards += piece.text
    backwards, start = "", None
    while start != 0:
        piece = log_reading.tail(path, limit=max(limit, 4), before=start)
        backwards, start = piece.text + backwards, piece.start
    assert forwards == backwards == TEXT


@pytest.mark.parametrize(("lines", "expected"), [(0, ""), (1, "last"), (2, "\nlast"), (9, TEXT)])
def test_the_tail_has_as_many_lines_as_asked(path, lines, expected):
    assert log_reading.tail(path, lines).text == expected


def test_a_log_that_does_not_exist_is_empty(tmp_path):
    assert log_reading.read(tmp_path / "none") == log_reading.tail(tmp_path / "none") == ("", 0, 0, 0)
