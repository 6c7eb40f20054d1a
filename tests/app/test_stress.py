"""A short stress test. `python -m benchmarks.stress` is the long one."""

import pytest

from tests.app.stressing import check_level, stress


def test_a_restless_user_breaks_nothing(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDDASH_DATA", str(tmp_path / "data"))
    user = stress(browser, tmp_path, seed=0, seconds=0, actions=10)
    assert user.done.total() >= 8


def test_growth_is_told_from_warming_up():
    def censuses(*megabytes):
        return [{"megabytes": each, "objects": 1, "threads": 9} for each in megabytes]

    check_level(censuses(300, 450, 500, 505, 510, 500))
    with pytest.raises(AssertionError, match="megabytes grew"):
        check_level(censuses(300, 330, 360, 390, 420, 450))
