"""Identifiers in the one field that PubTator and BioC have for them."""

from spanbench.framework.input.identifiers import split_identifiers
from spanbench.framework.notes import Notes


def joined_identifiers(ids: tuple[str, ...], notes: Notes) -> str:
    field = ";".join(ids)
    if split_identifiers(field) != ids:
        kind = "identifier fields that will be read otherwise, for a separator, a repeat or a -1 in them"
        notes.count(kind, field)
    return field
