"""UIMA XMI, as spanbench, Apache UIMA, INCEpTION and WebAnno write it."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.files import File, Probe, files_beside, files_in, is_folder, one_file
from spanbench.framework.notes import Notes
from spanbench.readers.corpus_files import fitting_suffixes
from spanbench.readers.uima import NAMED_ENTITY, UimaReader
from spanbench.readers.xml_files import parse_xml

if TYPE_CHECKING:
    from cassis import Cas, TypeSystem

_ID = "{http://www.omg.org/XMI}id"
_FRAME = ("uima.cas.Sofa", "uima.cas.View", "uima.cas.NULL")


@dataclass(frozen=True, kw_only=True)
class Xmi(UimaReader):
    """UIMA XMI: a file or a folder of them, each named by its file. See `type`, `feature` and `layer`.

    `typesystem` defaults to the descriptors beside the files, or else to the types of DKPro Core.
    """

    typesystem: Path | None = None

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits))

    def input_paths(self) -> list[Path]:
        beside = [] if is_folder(self.path) else [file.path for file in self._descriptor_files()]
        return [*super().input_paths(), *beside]

    def cases(self, notes: Notes) -> "Iterator[tuple[File, Cas]]":
        types = self._types(notes)
        files = files_in(self.path)
        for file in files:
            if len(files) == 1 or file.suffix == ".xmi" or (file.suffix == ".xml" and _fits(file.head())):
                yield file, self._load(file, types, notes)

    def _descriptor_files(self) -> list[File]:
        if self.typesystem:
            return [one_file(self.typesystem)]
        files = files_in(self.path)
        nearby = files if is_folder(self.path) or len(files) > 1 else files_beside(self.path, ".xml")
        return [file for file in nearby if file.suffix == ".xml" and "typeSystemDescription" in file.head()[:3000]]

    def _types(self, notes: Notes) -> "TypeSystem":
        from cassis import load_dkpro_core_typesystem
        from lxml import etree

        from spanbench.framework.typesystem import type_system

        files = self._descriptor_files()
        descriptors = [etree.tostring(parse_xml(file), encoding="unicode") for file in files]
        if not files:
            notes.add("there is no TypeSystem.xml, so the types of DKPro Core and spanbench are assumed")
            descriptors = [load_dkpro_core_typesystem().to_xml()]
        try:
            with warnings.catch_warnings(action="ignore"):
                return type_system(tuple(dict.fromkeys(descriptors)))
        except Exception as error:  # cassis raises whatever it happens to meet.
            hint = "Export the type system again, as one file without imports."
            raise CorpusError(f"is not a usable type system: {error!r}", path=files[0].path, hint=hint) from None

    def _load(self, file: File, types: "TypeSystem", notes: Notes) -> "Cas":
        from cassis import load_cas_from_xmi
        from lxml import etree

        root = parse_xml(file)
        if etree.QName(root).localname != "XMI":
            raise CorpusError("is XML, but not XMI", path=file.path, hint="Check the format.")
        try:
            self._drop_undeclared(root, types, notes)
            with warnings.catch_warnings(record=True, action="always") as raised:
                cas = load_cas_from_xmi(io.BytesIO(etree.tostring(root)), types, trusted=True)
        except CorpusError as error:
            raise error.at(file.path) from None
        except Exception as error:  # cassis raises whatever it happens to meet.
            hint = "Check that the file is whole, and that TypeSystem.xml belongs to it."
            raise CorpusError(f"is not a usable CAS: {error!r}", path=file.path, hint=hint) from None
        unmapped = [warning for warning in raised or [] if "Not mapping" in str(warning.message)]
        notes.count("offsets that are no UTF-16 position of the text, taken as written", file.name, times=len(unmapped))
        return cas

    def _drop_undeclared(self, root: Any, types: "TypeSystem", notes: Notes) -> None:
        """Remove what the type system does not declare, and the references to it, on which cassis would fail."""
        dropped = set()
        declared = []
        for element in list(root):
            name = _type_name(element.tag)
            if name in _FRAME:
                continue
            if types.contains_type(name, match_exactly=True):
                declared.append((element, types.get_type(name)))
                continue
            if name == (self.type or NAMED_ENTITY) or name.endswith(f".{self.type}"):
                hint = "Put its TypeSystem.xml beside it, or name it with --with typesystem=FILE."
                raise CorpusError(f"the type to score, {name}, is not declared", line=element.sourceline, hint=hint)
            notes.count("annotations of types that are not declared, skipped", name)
            dropped.add(element.get(_ID))
            root.remove(element)
        for element, type_ in declared:
            _drop_features(element, type_, dropped, types, notes)
        for view in root.iterfind("{*}View"):
            view.set("members", " ".join(id for id in view.get("members", "").split() if id not in dropped))


def _drop_features(element: Any, type_: Any, dropped: set[str], types: "TypeSystem", notes: Notes) -> None:
    for name, value in list(element.items()):
        feature = type_.get_feature(name) or type_.get_feature(f"{name}_")
        if name == _ID:
            continue
        if feature is None:
            notes.count("values of features that are not declared, skipped", f"{type_.short_name}.{name}")
            del element.attrib[name]
        elif dropped and _holds_references(feature, type_, types) and dropped.intersection(value.split()):
            del element.attrib[name]
    if type_.get_feature("sofa") and type_.get_feature("begin"):
        # UIMA may leave out a feature that is zero.
        element.set("begin", element.get("begin", "0"))
        element.set("end", element.get("end", "0"))


def _holds_references(feature: Any, type_: Any, types: "TypeSystem") -> bool:
    inline = not feature.multipleReferencesAllowed and types.is_primitive_collection(feature.rangeType)
    return not (inline or types.is_primitive(feature.rangeType) or types.is_primitive_array(type_))


def _type_name(tag: str) -> str:
    package, _, name = tag.removeprefix("{http:///").partition(".ecore}")
    return f"{package.replace('/', '.')}.{name}".removeprefix("uima.noNamespace.")


def _fits(head: str) -> bool:
    return head.lstrip().startswith("<") and ":XMI" in head[:2000]
