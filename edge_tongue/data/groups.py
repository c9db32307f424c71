"""Things that are linked, directly or by way of others."""

from collections import defaultdict
from collections.abc import Hashable, Iterable


class Groups:
    """A disjoint-set forest."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def join(self, *items: Hashable) -> None:
        for other in items[1:]:
            self._parents[self._root(other)] = self._root(items[0])

    def divide(self, items: Iterable[Hashable]) -> list[list[int]]:
        """The indices of ``items``, group by group, in the order of their first members."""
        members = defaultdict(list)
        for index, item in enumerate(items):
            members[self._root(item)].append(index)
        return list(members.values())

    def _root(self, item: Hashable) -> Hashable:
        parents = self._parents
        while parents.setdefault(item, item) != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item
