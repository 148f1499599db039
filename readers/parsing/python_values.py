"""Python objects as the JSON that they stand for, so that one reader serves objects and files alike."""

import io
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.framework.limits import past_parser_depth
from spanbench.framework.model import Mention
from spanbench.readers.parsing.spacy_objects import is_spacy, span_entries

# What pandas has for a missing value, beside NaN.
_MISSING = ("NAType", "NaTType")


class _HeldFile(File):
    @property
    def is_plain(self) -> bool:
        """It has no size on disk to go by."""
        return False


def json_lines(items: Iterable[Any], path: Path) -> File:
    """A file in memory with a line for each item, so that a line's number in a message is the item's."""
    try:
        content = "".join(json.dumps(plain(item)) + "\n" for item in items)
    except RecursionError:
        raise past_parser_depth(path) from None
    except CorpusError as error:
        raise error.at(path) from None
    return _HeldFile(path, f"{path.stem}.jsonl", partial(io.BytesIO, content.encode()))


def plain(value: Any) -> Any:
    """In the types of JSON, with None for every kind of missing value."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if value != value else float(value)
    if isinstance(value, bytes):
        # Some writers of Parquet do not mark their texts as such.
        with suppress(UnicodeDecodeError):
            return value.decode()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Mention):
        return plain(value._asdict() | {"attributes": value.attributes})
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_spacy(value, "Span"):
        return span_entries(value)
    if hasattr(value, "tolist"):  # Arrays, tensors and their numbers.
        return plain(value.tolist())
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "model_dump"):  # Pydantic.
        return plain(value.model_dump())
    if isinstance(value, Iterable) and not (isinstance(value, bytes) or is_spacy(value, "Doc")):
        return [plain(item) for item in value]
    return None if type(value).__name__ in _MISSING else str(value)
