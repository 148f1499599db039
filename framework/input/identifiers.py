"""Database identifiers as corpora write them."""

import re
from functools import lru_cache

_NONE = {"", "-", "-1", "none", "null", "cui-less"}
_SEPARATOR = re.compile(r"[,;|]")
# tmVar describes a variant as "p|SUB|K|7|R", or "|DEL|508|" without its sequence type: one identifier.
_VARIANT = re.compile(r"(?:^|[:|])(?:SUB|INS|DEL|INDEL|DUP|FS|Allele)\|")
_TAXON = re.compile(r"\(tax:\s*\d+\)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def split_identifiers(field: str) -> tuple[str, ...]:
    """The identifiers in one field: several for a composite mention, and none for `-1`."""
    parts = re.split("[,;]", field) if _VARIANT.search(field) else _SEPARATOR.split(field)
    return tuple(dict.fromkeys(part.strip() for part in parts if part.strip().lower() not in _NONE))


def bare_identifier(identifier: str) -> str:
    """Without database prefix or taxon: `3577` for `NCBI Gene:3577`, `NCBIGene:3577` and `3577(Tax:9606)`."""
    return _TAXON.sub("", identifier).rpartition(":")[2].strip()


def is_identifier(identifier: str) -> bool:
    """False for the ways in which tools write "none", such as `-1` and `NCBIGene:-1`."""
    return bare_identifier(identifier).lower() not in _NONE
