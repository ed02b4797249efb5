"""A suite for the conftest.py in docs/formats.md: style breaks mirroring in the dark."""

from collections.abc import Callable

import pytest


@pytest.mark.parametrize("photo", range(20))
@pytest.mark.parametrize("lighting", ["dark", "bright"])
@pytest.mark.parametrize("style", [True, False])
@pytest.mark.parametrize("model", ["v1", "v2"])
def test_mirror(
    photo: int,
    lighting: str,
    style: bool,
    model: str,
    record_property: Callable[[str, object], None],
) -> None:
    """Fail exactly where the planted fault strikes."""
    record_property(
        "components.detect", "failed" if photo == 0 and model == "v1" else "ok"
    )
    assert not (style and lighting == "dark")


def test_unrelated() -> None:
    """Stand for the tests that log nothing."""
    assert sorted([2, 1]) == [1, 2]
