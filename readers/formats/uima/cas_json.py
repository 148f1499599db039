"""UIMA CAS JSON, as INCEpTION, cassis and spanbench write it."""

import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File, Probe
from spanbench.framework.notes import Notes
from spanbench.framework.uima.tabled_cas import CasTables
from spanbench.readers.formats.uima.cas_files import holds_cas
from spanbench.readers.formats.uima.checks import loading
from spanbench.readers.formats.uima.json_tables import tables_of
from spanbench.readers.formats.uima.reader import UimaReader
from spanbench.readers.parsing.json_files import json_format, json_items


@dataclass(frozen=True, kw_only=True)
class CasJson(UimaReader):
    """UIMA CAS JSON: a file or a folder of them, each named by its file. See `type`, `feature` and `layer`.

    `typesystem` serves files that hold no types of their own. `annotator` picks one from a project's export.
    """

    suffix = ".json"

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return holds_cas(probe, _fits)

    def is_cas(self, file: File) -> bool:
        if file.suffix != ".json" or "exportedproject" in file.name:
            return False
        return json_format(file.head(self.encoding)) in ("cas-json", None)

    def tables(
        self, files: list[File], types: tuple[str, ...], descriptors: list[File], notes: Notes
    ) -> Iterator[CasTables]:
        for file in files:
            content = self._content(file)
            if not (own_types := content.get("%TYPES")):
                types = types or self.declared_types(descriptors, notes)
            with loading(file):
                data = tables_of(content, _descriptors(json.dumps(own_types)) if own_types else types)
            del content  # It takes several times the memory of the tables.
            yield data

    def _content(self, file: File) -> dict[str, Any]:
        values = [value for _, value in json_items(file, self.encoding)]
        if len(values) == 1 and isinstance(values[0], dict):
            if "%FEATURE_STRUCTURES" in values[0]:
                return values[0]
            if "_views" in values[0] or "_context" in values[0]:
                hint = "Export it as UIMA CAS JSON 0.4.0, or as XMI."
                raise CorpusError("is UIMA's legacy JSON, which cannot be read back", path=file.path, hint=hint)
        hint = "A file holds one object, with %FEATURE_STRUCTURES and %VIEWS."
        raise CorpusError("is not a CAS in JSON", path=file.path, hint=hint)


def _fits(head: str) -> bool:
    return json_format(head) == "cas-json"


@lru_cache(maxsize=16)
def _descriptors(declarations: str) -> tuple[str, ...]:
    """Every file repeats the corpus's types, and they are slow to build."""
    from cassis import load_cas_from_json

    from spanbench.framework.uima.typesystem import type_system

    with warnings.catch_warnings(action="ignore"):
        descriptors = (load_cas_from_json(f'{{"%TYPES": {declarations}, "%VIEWS": {{}}}}').typesystem.to_xml(),)
        type_system(descriptors)
    return descriptors
