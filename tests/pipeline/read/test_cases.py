import pytest
from reading_aids import CASES, CASES_FOLDER, read_at_any_size, rows

from sentimill.pipeline.errors import InputError


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_case_is_read_rightly_in_splits_of_any_size(case):
    try:
        found = rows(read_at_any_size(CASES_FOLDER / case["file"]).table)
    except InputError as error:
        assert any(word in str(error).lower() for word in case["refuses"])
        return
    pairs = zip(case["posts"], found, strict=True)
    assert found == [(post["id"] or row[0], post["created_at"], post["text"]) for post, row in pairs]
