"""Sentences in Markdown."""

from impact_check.reports.markup import prose


def test_a_command_stays_one_piece_of_code():
    sentence = "Cut it with `impact-check fix --top 1`, or waive it."
    assert prose(sentence) == sentence


def test_a_saving_is_a_plain_figure():
    assert prose("-1.1% (about 13 s less parsing)") == "-1.1% (about 13 s less parsing)"
