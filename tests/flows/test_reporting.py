import csv
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from sentimill.flows import predict
from sentimill.pipeline.groups import month_shares
from sentimill.pipeline.report.methods import paragraph
from sentimill.pipeline.report.record import GivenLabels, Report
from sentimill.pipeline.report.run_page import render
from sentimill.pipeline.report.scores import score
from sentimill.pipeline.report.verdict import verdict

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture
def report(run):
    return msgspec.convert(run.report, Report)


def with_given(report, confusion, basis="corrected"):
    share = report.shares.overall.share
    overall = replace(report.shares.overall, basis=basis, low=share, high=share, sampled=500)
    given = GivenLabels({}, {"negative": 1}, 0, 0, 0, [], score(confusion))
    return replace(report, given=given, shares=replace(report.shares, overall=overall))


def test_the_page_is_made_from_the_json_alone(run, report):
    assert render(report) == Path(run.url, "report.html").read_text("utf-8")


def test_the_summary_counts_predictions_before_labels(run):
    labels = run.labels()
    first = run.summary().splitlines()[0]
    assert first.startswith(f"{labels.prediction.count():,} of {len(labels):,} posts have a `prediction`")
    assert first.endswith(f" {labels.label.count():,} of them.")


def test_a_run_without_given_labels_is_never_called_good(report):
    assert (report.verdict.level, report.verdict.headline) == (
        "fair",
        "Labels are not checked against people; shares are uncorrected",
    )
    assert "against held-out seeds" in report.verdict.reasons[0]
    assert "forced to a side" in report.verdict.reasons[-1]
    assert "not validated against human judgement" in paragraph(report)


@pytest.mark.parametrize(
    ("confusion", "basis", "level", "words"),
    [
        ([[200, 50], [40, 210]], "corrected", "good", "mostly agree"),
        ([[200, 50], [40, 210]], "uncorrected", "fair", "mostly agree"),
        ([[190, 60], [60, 190]], "corrected", "fair", "often wrong"),
        ([[170, 80], [80, 170]], "corrected", "fair", "often wrong"),
        ([[9, 1], [1, 9]], "corrected", "fair", "Too few"),
        ([[5, 5], [5, 5]], "uncorrected", "fair", "Too few"),
        ([[2, 48], [5, 445]], "uncorrected", "poor", "Do not rely"),
    ],
)
def test_the_verdict_follows_the_given_labels(report, confusion, basis, level, words):
    found = verdict(with_given(report, confusion, basis))
    assert (found.level, words in found.headline) == (level, True)


def test_a_collapsed_model_is_called_poor(report):
    months = [replace(month, predictions={"negative": 2, "positive": 98}) for month in report.months]
    found = verdict(replace(report, shares=month_shares(months, report.classes, None)))
    assert (found.level, "98% of all predictions are positive" in " ".join(found.reasons)) == ("poor", True)


def test_agreement_with_the_lexicons_own_seeds_is_not_quoted(report):
    report = replace(report, learning=replace(report.learning, lexicon_seeds=100))
    assert "Balanced accuracy" not in paragraph(report) + " ".join(verdict(report).reasons)


def test_years_come_first_when_many_months_are_thin(report):
    months = [replace(report.months[n % 12], month=f"{2008 + n // 12}-{n % 12 + 1:02}") for n in range(48)]
    shares = month_shares(months, report.classes, None)
    assert [row.posts for row in shares.years] == [report.shares.overall.posts] * 4
    thin = replace(shares, months=[replace(row, basis="thin") for row in shares.months])
    assert "Sentiment by year" not in render(replace(report, shares=shares))
    assert "Sentiment by year" in render(replace(report, shares=thin)).partition("Sentiment by month")[0]


def test_a_page_stands_with_next_to_nothing_on_it(report):
    learning = replace(report.learning, rounds=[], majority=None)
    bare = replace(report, months=[], markers=[], words={}, learning=learning, shares=None, verdict=None)
    assert "No post got a prediction" in render(bare)


def test_unreadable_records_are_listed(run, client, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "good"}\n{"text": oops}\n{"text": "bad"}\n')
    predict(run, tmp_path / "posts.jsonl", tmp_path / "out", client=client)
    (row,) = csv.DictReader((tmp_path / "out" / "unreadable.csv").read_text("utf-8-sig").splitlines())
    assert (Path(row["file"]).name, row["line"]) == ("posts.jsonl", "2")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_charts_draw_in_a_browser_offline_and_at_any_width(report, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    long = [replace(report.months[n % 12], month=f"{2008 + n // 12}-{n % 12 + 1:02}") for n in range(165)]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page, noise = browser.new_page(offline=True), []
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or noise.append(request.url))
        for months in (report.months, long):
            html = render(replace(report, months=months, shares=month_shares(months, report.classes, None)))
            (path := tmp_path / f"{len(months)}.html").write_text(html, "utf-8")
            page.goto(path.as_uri())
            for width in (1200, 360):
                page.set_viewport_size({"width": width, "height": 800})
                charts = page.locator("svg:visible")
                assert charts.count() == html.count(">SVG</a>") >= 8
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert charts.evaluate_all(FAULTS) == []
                assert page.locator(".scroll").evaluate_all("all => all.every(t => t.scrollHeight <= t.clientHeight)")
        with page.expect_download() as download:
            page.locator("a[download='shares.csv']").click()
        assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 1 + 165
        assert noise == []


# Charts with nothing drawn in them, and text that is cut off or too small to read.
FAULTS = """charts => charts.flatMap(chart => {
    const frame = chart.getBoundingClientRect();
    const data = 'path[fill^="#"], path[stroke-width]:not([stroke-width="1"])';
    const drawn = [...chart.querySelectorAll(data)].some(path => path.getBBox().width > 20);
    const bad = [...chart.querySelectorAll("text")].filter(text => {
        const box = text.getBoundingClientRect();
        const outside = Math.max(frame.left - box.left, box.right - frame.right, box.bottom - frame.bottom);
        return outside > 1 || box.height < 10;
    });
    return [...(drawn ? [] : [chart.ariaLabel]), ...bad.map(text => text.textContent)];
})"""
