"""What a load reports."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rejection:
    file: str
    line: int
    fault: str


@dataclass
class LoadSummary:
    """Counts of rows. `loaded`, `duplicate`, `filtered` and `rejected` add up to `read`."""

    read: int = 0
    loaded: int = 0
    """Facts, and other names of concepts, that the store did not have."""
    duplicate: int = 0
    filtered: int = 0
    """Sound rows that give no fact: another language, a link to a page, one concept at both ends."""
    rejected: int = 0
    sources: list[str] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    """The first few of each file."""
