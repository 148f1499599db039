"""Feature structures of other type systems, as plain data.

A cassis CAS is heavy and cannot be pickled, so a document keeps what is not a mention in this form,
and a CAS is built from it only for components that ask for one.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

INITIAL_VIEW = "_InitialView"


class Structure(NamedTuple):
    """One feature structure. A feature's value is a primitive, a list of values, or a reference:
    `{"ref": key}` to another structure, `{"mention": [layer, begin, end]}` to a mention."""

    type: str
    features: Mapping[str, Any]
    # The view whose text it refers to, and whether it is in that view's index.
    view: str
    indexed: bool
    # How often engines have changed it. Of two copies the later one counts, in whatever order layers are read.
    revision: int = 0

    def references(self) -> list[dict[str, Any]]:
        values = (v for value in self.features.values() for v in (value if isinstance(value, list) else [value]))
        return [value for value in values if isinstance(value, dict)]


class Foreign(NamedTuple):
    # Type system descriptors, as XML.
    types: tuple[str, ...]
    # By a key that is unique in the document. An engine that changes a structure keeps its key.
    structures: Mapping[str, Structure]
    # The text of each further view.
    views: Mapping[str, str | None]
    # The structures that are, or give away, the gold.
    gold: tuple[str, ...] = ()

    def without_gold(self) -> "Foreign":
        """What an engine may see. Further views are left out too, since corpora keep their gold in them."""
        if not self.gold and not self.views:
            return self
        hidden = set(self.gold)
        return Foreign(self.types, {k: s for k, s in self.structures.items() if k not in hidden}, {})

    def with_gold(self, keys: Iterable[str]) -> "Foreign":
        """Mark these structures as gold, their parts, and all that lead to one, to a mention or to another view."""
        referrers: dict[str, list[str]] = {}
        pending = list(keys)
        kinds: dict[str, set[str]] = {}
        for key, structure in self.structures.items():
            if structure.view == INITIAL_VIEW and "end" in structure.features:
                kinds.setdefault(structure.type, set()).add(key)
        # Tokens that the gold points at are no secret, since there are others like them.
        parts = {part for key in pending for part in self._parts(key)}
        pending += [key for kind in kinds.values() if kind <= parts for key in kind]
        for key, structure in self.structures.items():
            if structure.view != INITIAL_VIEW:
                pending.append(key)
            for reference in structure.references():
                if "mention" in reference:
                    pending.append(key)
                else:
                    referrers.setdefault(reference["ref"], []).append(key)
        gold: set[str] = set()
        while pending:
            key = pending.pop()
            if key not in gold:
                gold.add(key)
                pending += referrers.get(key, [])
                if self.structures[key].view == INITIAL_VIEW:
                    # If only the tokens that point at the gold were hidden, the gaps would show where it is.
                    pending += kinds.pop(self.structures[key].type, ())
        return self._replace(gold=tuple(sorted(gold)))

    def _parts(self, key: str) -> Iterator[str]:
        """The annotations within this one's span that it refers to, directly or through arrays, lists and links."""
        whole, pending, seen = self.structures[key].features, [key], {key}
        while pending:
            for target in {link["ref"] for link in self.structures[pending.pop()].references() if "ref" in link} - seen:
                seen.add(target)
                part = self.structures[target].features
                if "end" not in part:
                    pending.append(target)
                elif whole.get("begin", 0) <= part.get("begin", 0) and part["end"] <= whole.get("end", 0):
                    yield target

    def renamed(self, old_layer: str, new_layer: str) -> "Foreign":
        """With references to one layer's mentions following that layer to a new name."""

        def rename(value: Any) -> Any:
            if isinstance(value, list):
                return [rename(item) for item in value]
            if isinstance(value, dict) and value.get("mention", [None])[0] == old_layer:
                return {"mention": [new_layer, *value["mention"][1:]]}
            return value

        structures = {
            key: structure._replace(features={name: rename(value) for name, value in structure.features.items()})
            for key, structure in self.structures.items()
        }
        return self._replace(structures=structures)


def merge_foreign(parts: Iterable[Foreign | None]) -> Foreign | None:
    present = [part for part in parts if part is not None]
    if len(present) < 2:
        return next(iter(present), None)
    structures: dict[str, Structure] = {}
    for part in present:
        for key, structure in part.structures.items():
            if structure.revision >= structures.get(key, structure).revision:
                structures[key] = structure
    return Foreign(
        tuple(dict.fromkeys(types for part in present for types in part.types)),
        structures,
        {name: text for part in present for name, text in part.views.items()},
        tuple(key for part in present for key in part.gold),
    )
