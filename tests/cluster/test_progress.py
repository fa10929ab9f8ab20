import sys
import threading

import pytest

from sentimill.flows import progress
from sentimill.flows.progress import stage

from .harness.processes import until

GATE = threading.Event()


def wait_at_gate():
    GATE.wait(60)


def test_results_keep_their_order_and_a_log_gets_one_plain_line(client, capsys):
    with stage(client, "round 2") as current:
        assert current.gather(client.map(abs, [-3, -1, -2])) == [3, 1, 2]
        current.note("12 posts labelled")
    line = capsys.readouterr().err
    assert line.startswith("round 2") and "3/3 tasks" in line and line.endswith("12 posts labelled\n")
    assert "\r" not in line


def test_a_terminal_gets_a_bar_that_is_redrawn(client, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with stage(client, "prepare") as current:
        current.watch(client.map(abs, [-4, -5]))
    _, first, *_, last = capsys.readouterr().err.split("\r")
    assert "[" in first and "0/2" in first and "2/2" in last and last.endswith("\n")


def test_tasks_belong_to_the_stage_s_span(client):
    with stage(client, "a named span") as current:
        current.gather([client.submit(abs, -6, key="spanned-0")])
    (span,) = client.cluster.scheduler.extensions["spans"].spans_search_by_name["a named span",]
    assert {group.prefix.name for group in span.groups} == {"spanned"}


def test_a_failure_is_raised_as_it_was_and_cancels_the_rest(client, capsys):
    waiting = client.submit(wait_at_gate)
    with pytest.raises(ValueError, match="invalid literal"), stage(client, "write") as current:
        current.gather([waiting, client.submit(int, "x")])
    assert waiting.cancelled()
    assert "stopped" in capsys.readouterr().err
    GATE.set()


def test_a_long_wait_still_shows_signs_of_life(client, capsys, monkeypatch):
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    with stage(client, "slow"):
        until(lambda: "slow" in capsys.readouterr().err, "a line before the end")
