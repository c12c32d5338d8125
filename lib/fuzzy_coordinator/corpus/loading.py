"""Assigns segments to shards, and has the shards load and drop them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from fuzzy_coordinator.corpus import planning
from fuzzy_coordinator.corpus.generations import Generation
from fuzzy_engine.protocol.interface import Shards
from fuzzy_engine.protocol.messages import SegmentPlace, SegmentView


class Loader:
    """Remembers which shard has each segment, so that a change moves none that is loaded."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._assignment: dict[SegmentPlace, int] = {}
        self._held: list[frozenset[SegmentPlace]] = []

    def keep_in_place(self, held: Sequence[Collection[SegmentPlace]]) -> None:
        """Assign each segment to the shard that already holds it. `held` is listed by shard."""
        self._assignment = {place: shard for shard, own in enumerate(held) for place in own}

    def assign(
        self, hidden: Mapping[SegmentPlace, frozenset[str]]
    ) -> dict[int, tuple[SegmentView, ...]]:
        """Give each segment a shard, and return each shard's views of its segments.

        `hidden` maps each segment to the names in it that searches must not see.
        """
        assignment = planning.assign(hidden, self._assignment, self._shards.count)
        self._assignment |= assignment
        views = defaultdict(list)
        for place, shard in assignment.items():
            views[shard].append(SegmentView(place, hidden[place]))
        return {shard: tuple(own) for shard, own in views.items()}

    def load(self, generations: Sequence[Generation]) -> list[SegmentPlace]:
        """Have the shards hold these generations. Returns the last one's damaged segments."""
        self._held = self._needed(generations)
        current = {place for pack in generations[-1].packs for place in pack.places}
        return [place for place in self._shards.hold(self._held) if place in current]

    def drop_all_but(self, generations: Sequence[Generation]) -> None:
        """Have the shards drop the segments that none of these generations uses."""
        if self._needed(generations) != self._held:
            self.load(generations)
            places = frozenset().union(*self._held)
            self._assignment = {p: shard for p, shard in self._assignment.items() if p in places}

    def _needed(self, generations: Sequence[Generation]) -> list[frozenset[SegmentPlace]]:
        return [
            frozenset(view.place for each in generations for view in each.views.get(shard, ()))
            for shard in range(self._shards.count)
        ]
