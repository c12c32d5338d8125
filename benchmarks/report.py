"""Markdown tables, and the units in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        lines = [[*line, *[""] * (len(self.header) - len(line))] for line in lines]
        return f"## {self.title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if abs(seconds) < 1 else f"{seconds:.2f} s"


def median_and_range(seconds: Sequence[float]) -> str:
    return f"{duration(median(seconds))} ({duration(min(seconds))} to {duration(max(seconds))})"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def ratio(value: float, base: float) -> str:
    """A base that is a difference can drown in noise on a small corpus; then there is no ratio."""
    return f"{value / base:.2f}x" if base > 0 else "n/a"


def share(count: int, total: int) -> str:
    return f"{count / total:.1%} of {total:,}" if total else "n/a"


def spread(ratios: Sequence[float]) -> str:
    """The median of several runs, and their range."""
    return f"{median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
