"""File names for documents, whatever their ids hold."""

import hashlib
import re
from urllib.parse import quote

_LONGEST = 150
_COPY = re.compile(r"~\d{3,}$")


def stem_for(id: str) -> str:
    """The id, percent-encoded so that it cannot name another folder or a hidden file."""
    stem = quote(id, safe=" ,=@+()", errors="surrogatepass").replace("~", "%7E")
    stem = re.sub(r"^\.", "%2E", stem) or "%"
    if len(stem) > _LONGEST:
        return f"{stem[: _LONGEST - 17]}-{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem


def is_stem_for(stem: str, id: str) -> bool:
    return _COPY.sub("", stem) == stem_for(id)


class FileNames:
    """Hands out a different stem for each document, also on file systems that ignore case."""

    def __init__(self) -> None:
        self._copies: dict[str, int] = {}

    def stem(self, id: str) -> str:
        stem = stem_for(id)
        copy = self._copies[stem.lower()] = self._copies.get(stem.lower(), 0) + 1
        return stem if copy == 1 else f"{stem}~{copy:03}"
