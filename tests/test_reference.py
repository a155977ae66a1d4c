from pathlib import Path

import pytest

import mfdmatch

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs/api.md").read_text("utf-8")


@pytest.mark.parametrize("name", mfdmatch.__all__)
def test_a_public_name_is_documented_and_seen_by_type_checkers(name):
    assert f"`{name}" in REFERENCE
    assert f"import {name} as {name}\n" in (ROOT / "mfdmatch/__init__.pyi").read_text("utf-8")


def test_every_member_of_a_result_is_documented():
    assert [name for name in dir(mfdmatch.Result) if name[0] != "_" and f"`{name}" not in REFERENCE] == []
