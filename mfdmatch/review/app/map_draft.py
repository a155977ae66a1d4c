"""One column's category map, as a person accepts, refuses and renames."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from mfdmatch.categories import CategoryMap
from mfdmatch.categories.categorymap import by_entity
from mfdmatch.categories.mapfile import MapRow, rows_of
from mfdmatch.errors import MfdmatchError
from mfdmatch.review.page.sheet import Json

ACCEPTED, REFUSED = "accepted", "refused"  # these start the reason in a saved map


@dataclass(frozen=True)
class MapDraft:
    """Each change gives a new draft, so that undoing is going back to the last."""

    column: str
    found: CategoryMap
    canonical: Mapping[str, str]  # of every value, with no chains
    answered: frozenset[str]

    @classmethod
    def of(cls, column: str, found: CategoryMap, saved: Mapping[str, str], lines: Iterable[MapRow]) -> "MapDraft":
        """What was saved holds. A value that is new since then goes where it is proposed to."""
        canonical = {value: saved.get(value, saved.get(own, own)) for value, own in found.items()}
        answered = frozenset(line.value for line in lines if line.reason.startswith((ACCEPTED, REFUSED)))
        return cls(column, found, canonical, answered)

    def _proposal(self, value: str) -> str | None:
        merge = self.found.merges.get(value) or self.found.suggestions.get(value)
        return merge.canonical if merge else None

    def _members(self, name: str) -> list[str]:
        return [value for value, own in self.canonical.items() if own == name]

    def _with_variants(self, value: str) -> set[str]:
        return {own for own in self._members(self.canonical[value]) if value in (own, self.found[own])}

    def _moved(self, values: Iterable[str], name: str, answered: Iterable[str] = ()) -> "MapDraft":
        canonical = {**self.canonical, **dict.fromkeys(values, name)}
        return replace(self, canonical=canonical, answered=self.answered.union(answered))

    def accept(self, value: str) -> "MapDraft":
        target = self._proposal(value) or value
        return self._moved(self._members(self.canonical[value]), self.canonical[target], [value])

    def refuse(self, value: str) -> "MapDraft":
        name, target = self.canonical[value], self._proposal(value)
        if target and self.canonical[target] != name:
            return self._moved((), name, [value])
        leaving = self._with_variants(value)
        staying = [own for own in self._members(name) if own not in leaving]
        draft = self._moved(leaving, value, [value])
        if name in leaving and staying:  # the category was named after it
            return draft._moved(staying, max(staying, key=self.found.counts.__getitem__))
        return draft

    def rename(self, value: str, name: str) -> "MapDraft":
        """Name a value's category. A value of another category joins the two."""
        if not name.strip():
            raise MfdmatchError("A blank name would erase these cells. Type a name.")
        old = self.canonical[value]
        is_elsewhere = self.canonical.get(name, old) != old
        return self._moved(self._members(old), self.canonical[name] if is_elsewhere else name)

    def _state(self, value: str) -> str:
        if (target := self._proposal(value)) is None:
            return ""
        is_joined = self.canonical[value] == self.canonical[target]
        if value in self.answered or is_joined != (value in self.found.merges):
            return ACCEPTED if is_joined else REFUSED
        return "merged" if is_joined else "suggested"

    def rows(self) -> Iterator[MapRow]:
        proposed = {row.value: row for row in rows_of(self.column, self.found)}
        for value in by_entity(self.found.counts, self.canonical):
            row, state = proposed[value], self._state(value)
            if state in (ACCEPTED, REFUSED):
                merge = self.found.merges.get(value) or self.found.suggestions[value]
                row = row._replace(reason=f"{state} ({merge.reason}): {merge.canonical}")
            yield row._replace(canonical=self.canonical[value])

    def categories(self) -> list[Json]:
        """Each category with its values, and those proposed for it. The least certain come first, and stay put."""
        listed: dict[str, list[Json]] = defaultdict(list)
        for value in sorted(self.canonical, key=lambda value: (value in self.found.merges, -self.found.counts[value])):
            line = {"value": value, "rows": self.found.counts[value], "inside": True, "state": ""}
            if merge := self.found.merges.get(value) or self.found.suggestions.get(value):
                state = self._state(value)
                proposal = {"state": state, "reason": merge.reason, "confidence": merge.confidence}
                inside = state in (ACCEPTED, "merged")
                listed[self.canonical[merge.canonical]].append(line | proposal | {"inside": inside})
                if inside:
                    continue
            listed[self.canonical[value]].append(line)

        def doubt(name: str) -> tuple[float, int]:
            lines = listed[name]
            return min(line.get("confidence", 1) for line in lines), -max(line["rows"] for line in lines)

        return [
            {"name": name, "values": sorted(listed[name], key=lambda line: bool(line["state"]))}
            for name in sorted(listed, key=doubt)
        ]
