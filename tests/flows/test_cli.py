import json
import subprocess
import sys

import pytest


def test_the_demo_says_that_it_is_generated(command, tmp_path):
    status, out, err = command("demo", "--out", tmp_path / "demo")
    report = json.loads((tmp_path / "demo/report.json").read_text())
    assert status == 0
    assert "report.html" in out
    assert "round 1" in err
    assert report["generated"]
    assert len(report["months"]) == 12
    assert "generated" in (tmp_path / "demo/report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["--keep", "nowhere"], "nowhere"),
        (["--label-column", "nowhere"], "nowhere"),
        (["--label-column", "place"], "label values"),
        (["--labels", "missing.csv"], "missing.csv"),
        (["--set", "learning.treshold=0.5"], "Did you mean learning.threshold"),
        (["--set", "threshold=0.5"], "Did you mean learning.threshold"),
        (["--set", "learning.threshold"], "has no value"),
        (["--set", "posts.retweets=drop"], "predict, skip, train"),
        (["--threshold", "90"], "learning.threshold"),
        (["--config", "nonsense"], "paper"),
    ],
)
def test_a_mistake_exits_with_its_cause(arguments, cause, command, posts_file, tmp_path):
    status, _, err = command("annotate", posts_file, "--out", tmp_path / "run", *arguments)
    assert status == 2
    assert cause in err
    assert "Traceback" not in err


def test_seeds_of_one_class_exit_with_the_remedy(command, tmp_path):
    (tmp_path / "glad.txt").write_text("what a lovely happy sunny morning :)\n" * 50)
    status, _, err = command("annotate", tmp_path / "glad.txt", "--out", tmp_path / "run")
    assert status == 2
    assert "only one class" in err
    assert "--labels" in err


def test_help_imports_nothing_heavy():
    code = "import sys, sentimill.flows.cli; print(*{name.split('.')[0] for name in sys.modules})"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in imported
    assert {"dask", "distributed", "numba", "numpy", "pandas", "pyarrow", "sklearn"}.isdisjoint(imported)
