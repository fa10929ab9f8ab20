"""What a person sees: the notebook, the live dashboard and the performance report."""

import shutil
from pathlib import Path

import pytest

from sentimill.cluster.connect import connect
from sentimill.cluster.settings import ClusterSettings
from sentimill.flows import annotate
from sentimill.flows.progress import Stage

from .harness.processes import PATH, PATIENCE, require, until
from .harness.runs import SETTINGS

pytestmark = pytest.mark.slow

NOTEBOOK = Path(__file__).parents[2] / "examples" / "tour.ipynb"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# The plots are drawn on canvases, so ask Bokeh for the names that it draws.
TASK_NAMES = """() => (window.Bokeh?.documents ?? [])
    .flatMap(page => [...page.all_models])
    .flatMap(model => model.type == "ColumnDataSource" && model.data.duration_text ? [...model.data.name] : [])"""


def test_the_notebook_runs_from_top_to_bottom(tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PATH", PATH)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.NotebookClient(notebook, timeout=PATIENCE, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    progress = "".join(output.text for output in outputs if output.get("name") == "stderr")
    assert 'src="http://127.0.0.1:' in pages and 'title="sentimill report"' in pages
    assert "\rround 2" in progress and "joined" in progress
    assert "Warning" not in progress and "distributed" not in progress


def test_a_browser_sees_our_tasks_while_the_run_goes_on(posts_file, tmp_path, monkeypatch):
    require("chromium")
    playwright = pytest.importorskip("playwright.sync_api")
    watch, seen = Stage.watch, []

    def watch_and_look(stage, futures):
        watch(stage, futures)
        if name := {"prepare": "prepare", "round 2": "round", "write": "write"}.get(stage._name):
            until(lambda: any(task.startswith(name) for task in page.evaluate(TASK_NAMES)), f"{name} on the dashboard")
            seen.append(name)

    monkeypatch.setattr(Stage, "watch", watch_and_look)
    with (
        connect(workers=2, settings=ClusterSettings(dashboard_port=0)) as client,
        playwright.sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page()
        page.goto(client.dashboard_link, timeout=PATIENCE * 1000)
        annotate(posts_file, tmp_path / "run", settings=SETTINGS, client=client)
        page.screenshot(path=tmp_path / "dashboard.png")
        spans = {name for (name,) in client.cluster.scheduler.extensions["spans"].spans_search_by_name}
    assert set(seen) == {"prepare", "round", "write"}
    assert spans >= {"prepare", "round 2", "write"}


def test_the_performance_report_is_saved(posts_file, tmp_path):
    settings = SETTINGS | {"cluster.performance_report": str(tmp_path / "dask.html"), "cluster.dashboard_port": 0}
    annotate(posts_file, tmp_path / "run", settings=settings, workers=1)
    page = (tmp_path / "dask.html").read_text()
    assert "Dask Performance Report" in page and "prepare" in page
