"""The objects of a CAS JSON file as tables."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from types import NoneType
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.units import utf8
from spanbench.framework.uima.items import stored_name
from spanbench.framework.uima.tabled_cas import EDGES, SOFA, CasTables, Columns, Sofa, StructureTable, sofas_in
from spanbench.framework.uima.type_table import ANNOTATION, DEFAULTS, STRING, TOP
from spanbench.readers.formats.uima.checks import unusable

_FS_ARRAY = "uima.cas.FSArray"
_NOT_FINITE = {word: float(word) for word in ("NaN", "Infinity", "-Infinity", "Inf", "-Inf")}
_SCALARS = {str, int, float, bool}
_AGAIN = "Export it again."


def tables_of(content: dict[str, Any], descriptors: tuple[str, ...]) -> CasTables:
    from spanbench.framework.uima.typesystem import type_system

    types, listed = type_system(descriptors), content["%FEATURE_STRUCTURES"]
    if isinstance(listed, dict):
        listed = [item | {"%ID": int(id)} for id, item in listed.items()]
    groups = [(types.get_type(_whole_name(name)), columns) for name, columns in _alike(listed)]
    type_of: dict[int, Any] = {}
    for type_, columns in groups:
        _whole_numbers(columns["%ID"], "is not a usable CAS: the %ID")
        type_of |= dict.fromkeys(columns["%ID"], type_)
    if len(type_of) < len(listed):
        raise CorpusError("gives the same %ID to two feature structures", hint=_AGAIN)
    tables = [(type_, _table(type_, columns, type_of)) for type_, columns in groups]
    sofas = _sofas([table for _, table in tables if table.type == SOFA], content["%VIEWS"])
    encoding = str((content.get("%HEADER") or {}).get("offset-encoding", "UTF-16")).upper()
    if encoding not in ("UTF-8", "UTF-16", "UTF-32"):
        raise CorpusError(f"has the unknown offset-encoding {excerpt(encoding)}", hint="Use UTF-16, UTF-8 or UTF-32.")
    units = {id: _to_utf16(sofa.sofaString or "", encoding) for id, sofa in sofas.items() if encoding != "UTF-16"}
    for table in (table for type_, table in tables if types.is_instance_of(type_, ANNOTATION)):
        for edge in filter(table.values.__contains__, EDGES):
            _whole_numbers(offsets := table.values[edge], "the offset")
            if units and table.sofas:
                places = list(zip(table.sofas, offsets, strict=True))
                for offset in (offset for sofa, offset in places if offset not in units[sofa]):
                    raise CorpusError(f"the offset {offset} is no {encoding} position of the text")
                table.values[edge] = [units[sofa][offset] for sofa, offset in places]
    return CasTables(descriptors, [table for _, table in tables if table.type != SOFA], sofas)


def _alike(objects: list[dict[str, Any]]) -> Iterator[tuple[str, Columns]]:
    """The type and the values of each group of objects that have the same type and keys."""
    groups: dict[tuple[str, tuple[str, ...]], list[Any]] = defaultdict(list)
    for name, run in groupby(objects, itemgetter("%TYPE")):
        for keys, alike in groupby(run, tuple):
            groups[name, keys] += map(dict.values, alike)
    for (name, keys), rows in groups.items():
        yield name, dict(zip(keys, zip(*rows, strict=True), strict=True))


def _whole_name(name: str) -> str:
    element = name.removesuffix("[]")
    return name if element == name else f"{element}Array" if element in DEFAULTS else _FS_ARRAY


def _whole_numbers(column: Sequence[Any], what: str) -> None:
    if set(map(type, column)) != {int}:
        odd = next(value for value in column if type(value) is not int)
        raise CorpusError(f"{what} {excerpt(str(odd))} is not a whole number")


def _table(type_: Any, columns: Columns, type_of: dict[int, Any]) -> StructureTable:
    """A reference to nothing is empty."""
    types = type_.typesystem
    values: Columns = {}
    references: Columns = {}
    if types.is_array(type_):
        listed = columns.get("%ELEMENTS") or [None] * len(columns["%ID"])
        if type_.name == _FS_ARRAY:
            references["elements"] = [[id if id in type_of else None for id in ids or ()] for ids in listed]
        else:
            values["elements"] = [elements and _primitives(type_.name, elements) for elements in listed]
    for key, column in columns.items():
        if key.startswith("%") or (type_.name == SOFA and key not in ("sofaID", "sofaString")):
            continue
        name = key[1:] if key.startswith(("@", "#")) else key
        if (feature := type_.get_feature(stored_name(name))) is None:
            raise unusable(f"the type {type_.name} has no feature {excerpt(name)}")
        wanted = feature.rangeType
        if key.startswith("@"):
            targets = set(column)
            for found in sorted({type_of[id].name for id in targets if id in type_of}):
                if wanted.name != TOP and not types.is_instance_of(found, wanted.name):
                    raise CorpusError(f"the feature '{name}' refers to a {found}, not a {wanted.name}", hint=_AGAIN)
            whole = name == "sofa" or targets <= type_of.keys()
            references[feature.name] = column if whole else [id if id in type_of else None for id in column]
            continue
        fitting = {str} if wanted.name == STRING else _SCALARS if types.is_primitive(wanted) else set()
        if odd := set(map(type, column)) - fitting - {NoneType}:
            value = next(value for value in column if type(value) in odd)
            raise CorpusError(f"the feature '{name}' is {excerpt(str(value))}, not a {wanted.name}", hint=_AGAIN)
        values[feature.name] = list(map(_number, column)) if key.startswith("#") else column
    return StructureTable(type_.name, columns["%ID"], values, references, list(references.pop("sofa", ())))


def _primitives(array_type: str, elements: Any) -> Any:
    if array_type == "uima.cas.ByteArray":
        return base64.b64decode(elements)
    if array_type in ("uima.cas.FloatArray", "uima.cas.DoubleArray"):
        return list(map(_number, elements))
    fitting = {str} if array_type == "uima.cas.StringArray" else _SCALARS
    if not (isinstance(elements, list) and set(map(type, elements)) <= fitting):
        raise CorpusError(f"the array {excerpt(str(elements))} is no {array_type}", hint=_AGAIN)
    return elements


def _number(value: Any) -> float:
    """JSON has no form for a number that is not finite, so that is written as a word."""
    return value if isinstance(value, float) else _NOT_FINITE[value]


def _sofas(tables: list[StructureTable], views: dict[str, Any]) -> dict[int, Sofa]:
    members = {name: list(view["%MEMBERS"]) for name, view in views.items()}
    sofas = {id: Sofa(name, text, members.pop(name, ())) for table in tables for id, name, text in sofas_in(table)}
    # A view may be listed without a sofa.
    return sofas | {-number: Sofa(name, None, ids) for number, (name, ids) in enumerate(members.items(), 1)}


def _to_utf16(text: str, encoding: str) -> dict[int, int]:
    widths = (len(utf8(character)) if encoding == "UTF-8" else 1 for character in text)
    units = (1 + (character > "\uffff") for character in text)
    return dict(zip(accumulate(widths, initial=0), accumulate(units, initial=0), strict=True))
