import json
import math

import pytest

from sentimill.flows import InputError, explain


def causes(run, text):
    return {cause.text: (cause.kind, cause.toward) for cause in explain(run, text).causes}


def test_each_word_and_marker_pulls_its_own_way(run):
    found = causes(run, "a terrible train, but wonderful coffee😊 @someone")
    assert (found["terrible"], found["wonderful"]) == (("word", "negative"), ("word", "positive"))
    assert found["😊"] == ("marker", "positive")
    assert "@someone" not in found


def test_a_negation_gets_the_blame(run):
    assert causes(run, "the soup is not good")["not"] == ("word", "negative")


def test_markers_that_stand_in_for_each_other_are_shown_together(run):
    assert causes(run, "the train :( 😢")[":( 😢"] == ("markers", "negative")


def test_a_weight_is_the_change_in_the_runs_own_log_odds(run):
    whole, without = (math.log(row.p_positive / row.p_negative) for row in run.predict(["my bus :)", "my bus"]))
    assert explain(run, "my bus :)").causes[0].weight == pytest.approx(whole - without)


@pytest.mark.parametrize("text", ["", "qwzx", "-- \x1b[31m great", "caf\udce9 great", "a &amp; b &lt;3"])
def test_the_command_agrees_with_predict_on_odd_text(run, command, text):
    status, output, _ = command("explain", "--json", run.url, text)
    assert (status, json.loads(output)["prediction"]) == (0, run.predict(text.replace("\udce9", "?"))[0].prediction)
    assert "\x1b" not in str(explain(run, text))


def test_a_text_past_the_limit_is_refused(run):
    with pytest.raises(InputError, match="3,000 words"):
        explain(run, "word " * 3001)
