"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One piece of work beside its peer, both measured in the same run."""

    work: str
    beside: str
    ratio: float
    target: float
    at_most: bool = False
    """False when the ratio is a speed-up that must reach the target, true for a cost that must not pass it."""
    detail: str = ""
    """The measurements behind the ratio, with their units."""

    @property
    def met(self) -> bool:
        return self.ratio <= self.target if self.at_most else self.ratio >= self.target
