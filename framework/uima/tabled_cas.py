"""The CAS of a file as tables of plain values, from which only the structures that are asked for are built.

Most of such a file is tokens. Scoring has to check them, which is quick a column at a time, but never looks at one.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from spanbench.framework.uima.external import INITIAL_VIEW
from spanbench.framework.uima.type_table import ANNOTATION

SOFA = "uima.cas.Sofa"
EDGES = ("begin", "end")
# The values of each feature in some structures.
Columns = dict[str, Sequence[Any]]
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class StructureTable(NamedTuple):
    """Feature structures of one type, with a column for each feature that is set, under cassis's name for it."""

    type: str
    ids: Sequence[int]
    # An array or a list that is written inside its owner is a list here. Offsets count UTF-16 units.
    values: Columns
    # Each is an id, a list of ids, or None. `sofa` is not among them.
    references: Columns
    sofas: list[int]


class Sofa:
    """The name and the text of a view, as cassis calls them, and the ids of the structures in its index."""

    def __init__(self, name: str, text: str | None, members: Sequence[int] = ()) -> None:
        self.sofaID, self.sofaString, self.members = name, text, members
        self._units = len((text or "").encode("utf-16-le")) // 2
        wide = _TWO_UNITS.finditer(text) if text and self._units > len(text) else ()
        # The offsets that lie in the middle of a character.
        self._middles = [found.start() + earlier + 1 for earlier, found in enumerate(wide)]
        self._cuts = set(self._middles)

    def fits(self, *offsets: int) -> bool:
        """Whether none lies outside the text or cuts a character."""
        inside = min(offsets) >= 0 and max(offsets) <= self._units
        return self.sofaString is None or (inside and not (self._cuts and self._cuts.intersection(offsets)))

    def in_code_points(self, offset: int) -> int:
        """One that does not fit stays as it is."""
        return offset - bisect_left(self._middles, offset) if self._middles and self.fits(offset) else offset


class CasTables(NamedTuple):
    """Plain data, which can be sent to a worker."""

    # Type system descriptors, as XML.
    types: tuple[str, ...]
    tables: Sequence[StructureTable]
    sofas: Mapping[int, Sofa]


class _View(NamedTuple):
    sofa: Sofa
    get_all_fs: Callable[[], list[Any]]


class TabledCas:
    """As much of a `cassis.Cas` as it takes to read one. The structures are cassis's, and come in its order."""

    def __init__(self, data: CasTables) -> None:
        from spanbench.framework.uima.typesystem import type_system, type_table

        self.data = data
        self.typesystem, self.type_table = type_system(data.types), type_table(data.types)
        initial = next((sofa for sofa in data.sofas.values() if sofa.sofaID == INITIAL_VIEW), Sofa(INITIAL_VIEW, None))
        self.sofas = [initial, *(sofa for sofa in data.sofas.values() if sofa is not initial)]
        self.sofa_string = initial.sofaString
        # For each id, the position of its table.
        self.places: dict[int, int] = {}
        for place, table in enumerate(data.tables):
            self.places.update(zip(table.ids, repeat(place)))
        # For each type in a view, the ids in its index.
        self._indexes = {sofa: self._by_type(sofa.members) for sofa in self.sofas}
        self.index = self._indexes[initial]
        self._built: dict[int, Any] = {}

    @property
    def views(self) -> list[_View]:
        return [_View(sofa, partial(self._all_in, sofa)) for sofa in self.sofas]

    def select(self, type_name: str) -> list[Any]:
        """The initial view's structures of this type and its subtypes."""
        lineage = self.type_table.lineage
        return [each for name in self.index if type_name in lineage[name] for each in self.of_type(name)]

    def of_type(self, type_name: str) -> list[Any]:
        """The same without subtypes."""
        return self._sorted(type_name, self.index[type_name])

    def _all_in(self, sofa: Sofa) -> list[Any]:
        return [each for name, ids in self._indexes[sofa].items() for each in self._sorted(name, ids)]

    def _by_type(self, ids: Iterable[int]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, run in groupby(ids, self.places.__getitem__):
            found.setdefault(self.data.tables[place].type, []).extend(run)
        return found

    def _sorted(self, type_name: str, ids: Sequence[int]) -> list[Any]:
        self._build(ids)
        order = (*EDGES, "xmiID") if self.type_table.is_a(type_name, ANNOTATION) else ("xmiID",)
        return sorted(map(self._built.__getitem__, ids), key=attrgetter(*order))

    def _build(self, ids: Iterable[int]) -> None:
        """Build the tables that hold these structures, and all that they refer to."""
        built, tables, pending = self._built, [], list(ids)
        for id in pending:  # Grows as references are followed.
            if id not in built:
                tables.append(table := self.data.tables[self.places[id]])
                built.update(zip(table.ids, self._unlinked(table), strict=True))
                pending += (target for column in table.references.values() for target in targets_in(column))
        for table in tables:
            for name, column in table.references.items():
                for id, target in zip(table.ids, column, strict=True):
                    value = list(map(built.get, target)) if isinstance(target, list) else built.get(target)
                    setattr(built[id], name, self._wrapped(value, table.type, name))

    def _unlinked(self, table: StructureTable) -> list[Any]:
        columns = {"xmiID": table.ids, **table.values}
        for name, column in table.values.items():
            if list in map(type, column):
                columns[name] = [self._wrapped(value, table.type, name) for value in column]
        if table.sofas:
            sofas = columns["sofa"] = list(map(self.data.sofas.__getitem__, table.sofas))
            for edge in EDGES if self.type_table.is_a(table.type, ANNOTATION) else ():
                columns[edge] = list(map(Sofa.in_code_points, sofas, columns[edge]))
        make = self.typesystem.get_type(table.type)
        made = [make() for _ in table.ids]
        for name, column in columns.items():
            for structure, value in zip(made, column, strict=True):
                setattr(structure, name, value)
        return made

    def _wrapped(self, value: Any, type_name: str, feature: str) -> Any:
        """A list as the array or the linked list that the feature holds."""
        if not isinstance(value, list):
            return value
        make = self.typesystem.get_type
        wanted = make(type_name).get_feature(feature).rangeType
        if self.typesystem.is_array(wanted):
            return wanted(elements=value)
        if not self.typesystem.is_list(wanted):
            return value
        linked = make(f"uima.cas.Empty{wanted.short_name}")()
        for element in reversed(value):
            linked = make(f"uima.cas.NonEmpty{wanted.short_name}")(head=element, tail=linked)
        return linked


def sofas_in(table: StructureTable) -> Iterable[tuple[int, str, str | None]]:
    """The id, the name and the text of each in a table of sofas."""
    return zip(table.ids, table.values["sofaID"], table.values.get("sofaString") or repeat(None), strict=False)


def targets_in(column: Iterable[Any]) -> list[int]:
    """The ids in a column of references."""
    return [id for cell in column for id in (cell if isinstance(cell, list) else [cell]) if id is not None]
