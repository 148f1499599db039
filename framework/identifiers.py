"""Database identifiers as corpora write them."""

import re
from functools import lru_cache

from spanbench.framework.notes import Notes

# Stands for the database in a brat file, before an identifier that is percent-encoded since brat cannot hold it.
ENCODED = "spanbench:"
# The infons of BioC that hold identifiers, in order of preference.
ID_INFONS = (
    *("identifier", "identifiers", "concept_id", "conceptid", "normalized_id", "cui"),
    *("mesh", "omim", "ncbi gene", "ncbigene", "ncbi_gene", "geneid", "ncbi taxonomy"),
)
_NONE = {"", "-", "-1", "none", "null", "nil", "cui-less"}
_SEPARATOR = re.compile(r"[,;|]")
# tmVar describes a variant as "p|SUB|K|7|R", or "|DEL|508|" without its sequence type: one identifier.
_VARIANT = re.compile(r"(?:^|[:|])(?:SUB|INS|DEL|INDEL|DUP|FS|Allele)\|")
# PubTator 3 adds attributes, as in "tmVar:p|SUB|V|600|E;VariantGroup:0;CorrespondingSpecies:9606": still one.
_VARIANT_ATTRIBUTE = re.compile(r";(?:HGVS|VariantGroup|Corresponding(?:Gene|Species)|CA#):|\|[^;,|]*;RS#:")
# It numbers the variants of one document, so two systems may give one variant different groups.
_VARIANT_GROUP = re.compile(r";VariantGroup:\d*")
_BEFORE_ADDRESS = re.compile(r"[,;|]\s*(?=\w+://)")
_TAXON = re.compile(r"\(tax:\s*\d+\)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def split_identifiers(field: str) -> tuple[str, ...]:
    """The identifiers in one field: several for a composite mention, and none for `-1` or `NIL`."""
    if _VARIANT_ATTRIBUTE.search(field):
        parts = [_VARIANT_GROUP.sub("", field)]
    elif "://" in field:
        parts = _BEFORE_ADDRESS.split(field)
    else:
        parts = re.split("[,;]", field) if _VARIANT.search(field) else _SEPARATOR.split(field)
    return tuple(dict.fromkeys(part.strip() for part in parts if part.strip().lower() not in _NONE))


def noted_identifiers(field: str, notes: Notes) -> tuple[str, ...]:
    """As `split_identifiers`, counting what that leaves out of a variant."""
    if ";VariantGroup:" in field:
        notes.count("variants whose VariantGroup, a number within the document, is left out of their identifier")
    return split_identifiers(field)


def single_identifier(string: str, notes: Notes) -> tuple[str, ...]:
    """Where a format has lists for several, a string is one identifier, whatever it holds; or it says "none"."""
    if not is_identifier(string):
        return ()
    if _SEPARATOR.search(string):
        notes.count("identifiers with , ; or | in them, each read as one (write several as a list)", string)
    return (string,)


def bare_identifier(identifier: str) -> str:
    """Without database prefix or taxon: `3577` for `NCBI Gene:3577`, `NCBIGene:3577` and `3577(Tax:9606)`."""
    if ";" in identifier and _VARIANT_ATTRIBUTE.search(identifier):
        return identifier.removeprefix("tmVar:")
    return _TAXON.sub("", identifier).rpartition(":")[2].strip()


def is_identifier(identifier: str) -> bool:
    """False for the ways in which tools write "none", such as `-1` and `NCBIGene:-1`."""
    return bare_identifier(identifier).lower() not in _NONE
