"""The elements of an XMI file as tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.notes import Notes
from spanbench.framework.uima.items import stored_name
from spanbench.framework.uima.tabled_cas import SOFA, CasTables, Columns, Sofa, StructureTable, sofas_in
from spanbench.framework.uima.type_table import STRING
from spanbench.readers.formats.uima.checks import unusable

XMI_ID = "{http://www.omg.org/XMI}id"
_VIEW = "uima.cas.View"
_PARSERS: dict[str, Callable[[Any], Any]] = {
    STRING: lambda text: text,
    "uima.cas.Boolean": {"true": True, "false": False}.__getitem__,
    **{f"uima.cas.{name}": int for name in ("Byte", "Short", "Integer", "Long")},
    **{f"uima.cas.{name}": float for name in ("Float", "Double")},
}


def tables_of(root: Any, descriptors: tuple[str, ...], is_named: Callable[[str], bool], notes: Notes) -> CasTables:
    """Undeclared types are left out, with the references to them, unless one `is_named` to be scored."""
    from spanbench.framework.uima.typesystem import type_system

    types, groups = type_system(descriptors), list(_alike(root))
    ids = list(chain.from_iterable(columns.get(XMI_ID, ()) for _, _, columns in groups))
    if len(set(ids)) < len(ids):
        raise CorpusError("gives the same xmi:id to two feature structures", hint="Export it again.")
    declared = []
    listed: dict[int, str] = {}
    dropped: set[str] = set()
    for name, size, columns in groups:
        if name == _VIEW:
            listed.update(zip(map(int, columns["sofa"]), columns.get("members", ()), strict=False))
        elif types.contains_type(name, match_exactly=True):
            declared.append((types.get_type(name), columns))
        elif is_named(name):
            line = next(element.sourceline for element in root if type_name(element.tag) == name)
            hint = "Put its TypeSystem.xml beside it, or name it with --with typesystem=FILE."
            raise CorpusError(f"the type to score, {name}, is not declared", line=line, hint=hint)
        else:
            notes.count("annotations of types that are not declared, skipped", name, times=size)
            dropped.update(columns.get(XMI_ID, ()))
    tables = [_table(type_, columns, dropped, notes) for type_, columns in declared]
    sofas = {}
    for table in (table for table in tables if table.type == SOFA):
        for id, name, text in sofas_in(table):
            members = listed.get(id, "").split()
            kept = [member for member in members if member not in dropped] if dropped else members
            sofas[id] = Sofa(name, text, list(map(int, kept)))
    return CasTables(descriptors, [table for table in tables if table.type != SOFA], sofas)


@lru_cache(maxsize=256)
def type_name(tag: str) -> str:
    package, _, name = tag.removeprefix("{http:///").partition(".ecore}")
    return f"{package.replace('/', '.')}.{name}".removeprefix("uima.noNamespace.")


def _alike(root: Any) -> Iterator[tuple[str, int, Columns]]:
    """The type, the number and the values of each group of elements that have the same tag and attributes."""
    groups: dict[tuple[str, tuple[str, ...]], list[list[Any]]] = defaultdict(list)
    for tag, same_tag in groupby(root, attrgetter("tag")):
        elements = list(same_tag)
        keys, values = (_names, _values) if any(map(len, elements)) else (type(root).keys, type(root).values)
        for names, alike in groupby(elements, keys):
            groups[tag, tuple(names)] += map(values, alike)
    for (tag, names), rows in groups.items():
        yield type_name(tag), len(rows), dict(zip(names, zip(*rows, strict=True), strict=True))


def _names(element: Any) -> list[str]:
    return [*element.keys(), *dict.fromkeys(child.tag for child in element)]


def _values(element: Any) -> list[Any]:
    """Those of its attributes, and then a list of texts for each name among its children."""
    children = defaultdict(list)
    for child in element:
        if len(child):
            raise unusable(f"the value of <{child.tag}> in line {child.sourceline} holds further elements")
        children[child.tag].append(child.text)
    return [*element.values(), *children.values()]


def _table(type_: Any, columns: Columns, dropped: set[str], notes: Notes) -> StructureTable:
    needed = ["sofaNum", "sofaID"] if type_.name == SOFA else ["sofa"] if type_.get_feature("sofa") else []
    for name in (XMI_ID, *needed):
        if name not in columns:
            raise unusable(f"a {type_.short_name} has no {name.rpartition('}')[2]}")
    values: Columns = {}
    references: Columns = {}
    for name, column in columns.items():
        if (feature := type_.get_feature(stored_name(name))) is None:
            kind = "values of features that are not declared, skipped"
            notes.count(kind, f"{type_.short_name}.{name}", times=len(column) * (name != XMI_ID))
            continue
        parse, is_reference = _parser(type_, feature)
        try:
            if is_reference and dropped and feature.name != "sofa":
                parsed = [parse(cell) if dropped.isdisjoint(_elements(cell)) else None for cell in column]
            elif parse is int and column[0] == column[-1] and column.count(column[0]) == len(column):
                parsed = [int(column[0])] * len(column)  # As a token's sofa and order are.
            else:
                parsed = list(map(parse, column))
        except (KeyError, TypeError, ValueError) as error:
            problem = f"a value of {type_.short_name}.{feature.name} is no {feature.rangeType.short_name}"
            raise unusable(f"{problem}: {excerpt(str(error.args[0]), 80)}") from None
        (references if is_reference else values)[feature.name] = parsed
    return StructureTable(
        type_.name, list(map(int, columns[XMI_ID])), values, references, list(references.pop("sofa", ()))
    )


def _parser(owner: Any, feature: Any) -> tuple[Callable[[Any], Any], bool]:
    """The function that gives a feature's value from what is written, and whether that value is made of ids."""
    range_, in_place = feature.rangeType.name, not feature.multipleReferencesAllowed
    if is_own := feature.name == "elements" and owner.name.startswith("uima.cas."):
        range_, in_place = owner.name, True
    elif getattr(feature.rangeType.supertype, "name", None) == STRING:
        range_ = STRING
    if range_ in _PARSERS:
        return _PARSERS[range_], False
    if not (in_place and range_.startswith("uima.cas.") and range_.endswith(("Array", "List"))):
        return int, True
    if range_ == "uima.cas.ByteArray":
        return lambda cell: list(bytes.fromhex(cell)), False
    if range_ == "uima.cas.StringArray" and not is_own:
        return _strings, False
    parse = _PARSERS.get(range_.removesuffix("Array").removesuffix("List"))
    return lambda cell: list(map(parse or int, _elements(cell))), parse is None


def _elements(cell: str | list[Any]) -> list[Any]:
    return cell.split() if isinstance(cell, str) else cell


def _strings(cell: str | list[Any]) -> list[Any]:
    if isinstance(cell, str) and cell.strip():
        raise ValueError("strings must be child elements, since they may hold spaces")
    return _elements(cell)
