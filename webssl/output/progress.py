"""How long work tells its caller of its progress."""

from collections.abc import Callable

Advance = Callable[[int], object]  # moves a progress bar on by so many steps


def no_progress(steps: int) -> None:
    """The `Advance` of a caller that shows none."""
