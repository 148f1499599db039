"""Reads the annotations of chosen UIMA types as mentions and relations."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.identifiers import split_identifiers
from spanbench.framework.mentions import UNLABELED, AttributeValue, Layer, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.uima.items import Item, follow
from spanbench.framework.uima.type_table import ANNOTATION, DEFAULTS, STRING, Feature, TypeTable, short_name, steps_of

_LABELS = ("value", "label")
# The last two are cTAKES's and DKPro's.
_RELATION_LABELS = (*_LABELS, "category", "DependencyType")


def type_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """From a list, or from one text with commas."""
    listed = [given] if isinstance(given, str) else given or ()
    return tuple(dict.fromkeys(name.strip() for each in listed for name in each.split(",") if name.strip()))


@dataclass(frozen=True, kw_only=True)
class TypeChoice:
    """Which types to read, by their whole or short names. The rest are feature paths, such as `pos/PosValue`."""

    types: tuple[str, ...] = ()
    feature: str | None = None
    id_feature: str | None = None
    # Beside each primitive feature.
    attributes: tuple[str, ...] = ()
    # Whether a type's only string feature is its label, if it has none of the usual name.
    guess_label: bool = False

    def whole_names(self, table: TypeTable, used: Iterable[str] = ()) -> dict[str, str]:
        """For each of the types that the table has. `used` are the types that occur."""
        names: dict[str, str] = {}
        for name in self.types:
            if len(fitting := table.named(name)) > 1:
                hint = f"Give its whole name: {', '.join(sorted(set(used).intersection(fitting) or fitting))}."
                raise CorpusError(f"has several annotation types named '{name}'", hint=hint)
            if fitting:
                names[name] = fitting[0]
        return names

    def check(self, table: TypeTable, names: Collection[str]) -> None:
        # A subtype of spanbench.Mention may have attributes that are no features.
        own = any(table.is_a(name, "spanbench.Mention") for name in names)
        for path in filter(None, (self.feature, self.id_feature, *(() if own else self.attributes))):
            table.check_path(names, path)


@dataclass(frozen=True)
class _Plan:
    """Where the annotations of one type have what."""

    chosen: str | None
    label: str | None
    # Without such a feature, those that could hold the label.
    strings: tuple[str, ...]
    identifier: str | None
    attributes: Mapping[str, Feature]


class AnnotationReader:
    """`names` are the whole names of the chosen types."""

    def __init__(self, choice: TypeChoice, table: TypeTable, names: Iterable[str], notes: Notes) -> None:
        self._choice, self._table, self._names, self._notes = choice, table, tuple(names), notes
        self._plans: dict[str, _Plan] = {}
        self._arguments: dict[str, tuple[str, str] | None] = {}

    def is_chosen(self, type_name: str) -> bool:
        return self._plan(type_name).chosen is not None

    def is_relation(self, type_name: str) -> bool:
        if type_name not in self._arguments:
            own = type_name.startswith("spanbench.")
            self._arguments[type_name] = None if own else self._table.arguments(type_name)
        return self._arguments[type_name] is not None

    def uncompared(self, type_name: str) -> list[str]:
        """The type's attributes that nothing names."""
        return [name for name in self._plan(type_name).attributes if name not in self._choice.attributes]

    def layer(self, items: Iterable[Item]) -> Layer:
        """The mentions of the chosen types. Relations are those of these types, and those between these mentions."""
        listed = list(items)
        types = {item.type for item in listed}
        chosen = {name for name in types if self.is_chosen(name) and self._table.is_a(name, ANNOTATION)}
        linking = set(filter(self.is_relation, types))
        read = {item.identity: self.mentions(item) for item in listed if item.type in chosen}
        relations = []
        for item in (item for item in listed if item.type in linking):
            ends = [next(iter(follow(item, path)), None) for path in self._arguments[item.type] or ()]
            if None in ends:
                kind = "structures with two references of which one is empty, not read as relations"
                is_wanted = self.is_chosen(item.type) or any(end and end.identity in read for end in ends)
                self._notes.count(kind, short_name(item.type), times=is_wanted)
            elif self.is_chosen(item.type) or all(end.identity in read for end in ends if end):
                heads, tails = (read.get(end.identity) or self.mentions(end) for end in ends if end)
                relations += [Relation(label, heads[0], tails[0]) for label in self._relation_labels(item)]
        mentions = sorted(chain.from_iterable(read.values()), key=attrgetter("begin", "end"))
        return Layer(tuple(mentions), relations=tuple(relations))

    def mentions(self, item: Item) -> list[Mention]:
        """One for each of its labels."""
        plan, own = self._plan(item.type), item.mention
        if own and not plan.chosen:
            return [own]
        labels = self._labels(item, plan)
        if len(labels) > 1:
            self._notes.count("annotations with several labels, read as a mention for each")
        ids = _identifiers(item, plan.identifier) if plan.identifier else own.ids if own else ()
        attributes = dict(self._attributes(item, plan)) if plan.attributes else {}
        if own:
            return [own._replace(label=label, ids=ids, attributes={**own.attributes, **attributes}) for label in labels]
        begin, end = item.get("begin") or 0, item.get("end") or 0
        return [Mention(begin, end, label, ids, attributes=attributes) for label in labels]

    def _plan(self, type_name: str) -> _Plan:
        if type_name not in self._plans:
            self._plans[type_name] = self._make_plan(type_name)
        return self._plans[type_name]

    def _make_plan(self, type_name: str) -> _Plan:
        table = self._table
        chosen = next((name for name in table.lineage.get(type_name, ()) if name in self._names), None)
        choice = self._choice if chosen else TypeChoice()
        own = table.features.get(type_name, {})
        # A label of the usual name counts only if the type that was asked for has it.
        shared = {name: kind for name, kind in table.features.get(chosen or type_name, {}).items() if kind.is_primitive}
        label = choice.feature or next((name for name in _LABELS if name in shared), None)
        if label and label not in own and len(self._names) > 1:
            below = table.features_below([chosen or type_name])
            label = label if "(" in label or steps_of(label)[0] in below else None
        identifier = choice.id_feature or ("identifier" if "identifier" in shared else None)
        taken = {label, identifier}
        if table.is_a(type_name, "spanbench.Mention"):
            taken |= set(table.features["spanbench.Mention"])
        strings = tuple(
            name for name, kind in shared.items() if kind.range == STRING and name not in (identifier, "id")
        )
        attributes = {name: kind for name, kind in own.items() if kind.is_primitive and not kind.many}
        attributes = {name: kind for name, kind in attributes.items() if name not in taken}
        attributes |= {path: own.get(path, Feature(STRING, many=True)) for path in choice.attributes}
        return _Plan(chosen, label, strings if choice.guess_label and not label else (), identifier, attributes)

    def _attributes(self, item: Item, plan: _Plan) -> Iterator[tuple[str, AttributeValue]]:
        for path, kind in plan.attributes.items():
            if kind.many:
                values = follow(item, path)
                value = values[0] if len(values) == 1 else "|".join(sorted(set(map(str, values))))
            elif (value := item.get(path)) is None:
                value = DEFAULTS.get(kind.range)
            # An empty string says nothing, and neither does a number that is none.
            if value is not None and value != "" and value == value:
                yield path, value

    def _labels(self, item: Item, plan: _Plan) -> list[str]:
        if item.type == plan.chosen and plan.label and (labels := _texts(item, plan.label)):  # As nearly all are.
            return labels
        type_name, notes = short_name(item.type), self._notes
        if plan.chosen and item.type != plan.chosen:
            # cTAKES and DKPro tell classes apart by subtype. A feature that merely is a string does not outweigh that.
            if labels := _texts(item, plan.label):
                kind = f"annotations of a subtype, labelled by the feature '{plan.label}' instead"
                notes.count(kind, type_name, times=not self._choice.feature)
                return labels
            unread = [name for name in plan.strings if _texts(item, name)]
            kind = "annotations labelled by their subtype, and not by a feature that `feature` could name"
            notes.count(kind, ", ".join(unread), times=bool(unread))
            return [type_name]
        if len(plan.strings) > 1 and self.is_relation(item.type):
            return self._relation_labels(item)
        if len(plan.strings) > 1 and any(_texts(item, name) for name in plan.strings):
            hint = (
                f"Name it, as in --with feature={plan.strings[0]} (`feature` in a config). "
                "With 'feature=typeName()', the label is the type's name."
            )
            raise CorpusError(f"the label of {item.type} could be any of {', '.join(plan.strings)}", hint=hint)
        feature = plan.label or (plan.strings[0] if len(plan.strings) == 1 else None)
        if feature is None:
            return [type_name]
        if not plan.label:
            notes.add(f"the labels of {item.type} are read from its only string feature, '{feature}'")
        labels = _texts(item, feature)
        notes.count(f"annotations with no label, given the label {UNLABELED}", times=not labels)
        return labels or [UNLABELED]

    def _relation_labels(self, item: Item) -> list[str]:
        features = self._table.features[item.type]
        strings = [name for name, kind in features.items() if kind.range == STRING and name != "id"]
        feature = self._choice.feature if self.is_chosen(item.type) else None
        feature = feature or next((name for name in _RELATION_LABELS if name in strings), None)
        if feature is None and len(strings) > 1:
            self._notes.add(
                f"relations of {item.type} are labelled by its name, and not by {' or '.join(strings)}; "
                "name that `type` and a `feature` to change this"
            )
        elif feature is None:
            feature = next(iter(strings), None)
        return _texts(item, feature) or [short_name(item.type)]


def _texts(item: Item, path: str | None) -> list[str]:
    if path and isinstance(value := item.get(path), str):  # Nearly every path is one string feature.
        return [value.strip()] if value.strip() else []
    values: list[Any] = follow(item, path) if path else []
    return list(dict.fromkeys(filter(None, (str(value).strip() for value in values))))


def _identifiers(item: Item, path: str) -> tuple[str, ...]:
    if isinstance(value := item.get(path), str):
        return split_identifiers(value)
    if value is None and path.isidentifier():
        return ()
    # An array has parted its identifiers already.
    return tuple(filter(split_identifiers, _texts(item, path)))
