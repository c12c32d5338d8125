"""Groups the matching pieces of a quote into the places that it may come from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Anchor(NamedTuple):
    """A few words of a quote, and a place in a source that resembles them."""

    source: str
    offset: int  # the piece's first word in the quote
    word: int  # and in the source
    length: int
    score: float


@dataclass(eq=False)
class Cluster:
    """A place that a quote may come from: anchors in one source, spaced about as in the quote."""

    anchors: list[Anchor]  # by offset

    @property
    def source(self) -> str:
        return self.anchors[0].source

    @property
    def strength(self) -> float:
        """How strongly the anchors suggest that the quote comes from this place.

        Scores are squared, so that one close match outweighs two faint ones.
        """
        return sum({each.offset: each.score**2 * each.length for each in self.anchors}.values())


def group_anchors(anchors: Iterable[Anchor], drift: int, reach: int) -> list[Cluster]:
    """Group anchors into clusters, one for each place that the quote may come from.

    An anchor joins a cluster if it follows the cluster's last anchor by at most `reach` words of
    the quote, and their distance in the source differs from that by at most `drift` words.
    """
    clusters = []
    open_ones: dict[tuple[str, int], list[Cluster]] = defaultdict(list)  # by source and band
    for anchor in sorted(anchors, key=lambda each: (each.offset, each.score)):
        shift = anchor.word - anchor.offset
        nearest: tuple[int, Cluster, list[Cluster]] | None = None
        for band in range(shift // drift - 1, shift // drift + 2):
            for cluster in (siblings := open_ones.get((anchor.source, band), [])):
                last = cluster.anchors[-1]
                apart = abs(last.word - last.offset - shift)
                near = apart <= drift and anchor.offset - last.offset <= reach
                if near and (nearest is None or apart < nearest[0]):
                    nearest = apart, cluster, siblings
        if nearest:
            _, cluster, siblings = nearest
            siblings.remove(cluster)
            cluster.anchors.append(anchor)
        else:
            clusters.append(cluster := Cluster([anchor]))
        open_ones[anchor.source, shift // drift].append(cluster)
    return clusters
