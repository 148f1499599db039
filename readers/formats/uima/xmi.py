"""UIMA XMI, as spanbench, Apache UIMA, INCEpTION and WebAnno write it."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File, Probe
from spanbench.framework.notes import Notes
from spanbench.framework.uima.tabled_cas import CasTables
from spanbench.readers.formats.uima.cas_files import holds_cas
from spanbench.readers.formats.uima.checks import loading
from spanbench.readers.formats.uima.reader import UimaReader, dkpro_descriptor
from spanbench.readers.formats.uima.xmi_tables import XMI_ID, tables_of, type_name
from spanbench.readers.parsing.xml_files import parse_xml, root_tag

_XML_11 = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml\s+version=.1\.1")
_REFERENCE = re.compile(rb"&#(\d{1,2}|x[01]?[0-9a-fA-F]);")
# Unicode keeps 32 code points from here on for a program's own use: one for each control character.
_STAND_INS = 0xFDD0
_CONTROLS = {_STAND_INS + code: code for code in range(32)}


@dataclass(frozen=True, kw_only=True)
class Xmi(UimaReader):
    """UIMA XMI: a file, or a folder or zip of them, each named by its file. See `type`, `feature` and `layer`.

    `typesystem` defaults to the descriptors beside the files. `annotator` picks one from a project's export.
    """

    suffix = ".xmi"

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return holds_cas(probe, _fits)

    def is_cas(self, file: File) -> bool:
        return file.suffix == ".xmi" or (file.suffix == ".xml" and _fits(file.head()))

    def common_types(self, files: list[File], descriptors: list[File], notes: Notes) -> tuple[str, ...]:
        return self.declared_types(descriptors, notes, () if descriptors else _guessed_types(files, notes))

    def tables(
        self, files: list[File], types: tuple[str, ...], descriptors: list[File], notes: Notes
    ) -> Iterator[CasTables]:
        for file in files:
            root, has_stand_ins = _root(file)
            with loading(file):
                data = tables_of(root, types, self.is_named, notes)
            for sofa in data.sofas.values() if has_stand_ins else ():
                sofa.sofaString = sofa.sofaString and sofa.sofaString.translate(_CONTROLS)
            del root  # It takes several times the memory of the tables.
            yield data


def _root(file: File) -> tuple[Any, bool]:
    """The root element, and whether it has stand-ins for control characters."""
    with file.open() as stream:
        content = written = stream.read()
    if _XML_11.match(content):
        # XML 1.1 may hold control characters, and the parser knows only 1.0.
        content = _REFERENCE.sub(_stand_in, content)
    root = parse_xml(File(file.path, "", partial(io.BytesIO, content)))
    if root.tag.rpartition("}")[2] != "XMI":
        raise CorpusError("is XML, but not XMI", path=file.path, hint="Check the format.")
    return root, content != written


def _stand_in(reference: re.Match[bytes]) -> bytes:
    code = int(reference[1][1:], 16) if reference[1].startswith(b"x") else int(reference[1])
    return b"&#%d;" % (_STAND_INS + code) if code < 32 and code not in (9, 10, 13) else reference[0]


def _guessed_types(files: list[File], notes: Notes) -> tuple[str, ...]:
    """A descriptor of the annotation types that the files use and DKPro Core lacks. Their features are strings."""
    from cassis import TypeSystem

    from spanbench.framework.uima.typesystem import type_system

    known = type_system((dkpro_descriptor(),))
    features: dict[str, set[str]] = defaultdict(set)
    for file in files:
        root, _ = _root(file)
        tags = {element.tag for element in root}
        unknown = [tag for tag in tags if not known.contains_type(type_name(tag), match_exactly=True)]
        for element in root.iterchildren(*unknown) if unknown else ():
            if element.get("sofa") and element.get("end"):
                own = set(element.attrib) - {XMI_ID, "sofa", "begin", "end"}
                features[type_name(element.tag)] |= own
    types = TypeSystem()
    for name, keys in sorted(features.items()):
        notes.count("annotation types whose features are guessed from the files", name)
        with loading(files[0]), warnings.catch_warnings(action="ignore"):
            type_ = types.create_type(name)
            for key in sorted(keys):
                types.create_feature(type_, key, "uima.cas.String")
    return (types.to_xml(),) if features else ()


def _fits(head: str) -> bool:
    return (root_tag(head) or "").rpartition(":")[2] == "XMI"
