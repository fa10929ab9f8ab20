import re
from pathlib import Path


def test_the_examples_on_the_estimators_page_run():
    page = (Path(__file__).parents[3] / "docs" / "estimators.md").read_text(encoding="utf-8")
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["predictions"].tolist() == names["model"].predict(names["texts"]).tolist()
