"""Selects what is scored in a layer: by label, by level, once each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from spanbench.framework.input.identifiers import bare_identifier, is_identifier
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import Layer, Mention
from spanbench.framework.notes import Notes

Level = Literal["mention", "concept", "document"]
Group = tuple[str, tuple[str, ...]]
"""What must be equal before a matcher is asked: the label, and at concept level the identifiers."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    labels: LabelRules
    level: Level = "mention"
    ignore_id_prefix: bool = False
    # For the shared tasks whose official scorers count these.
    keep_duplicates: bool = False
    keep_empty: bool = False

    def groups(self, layer: Layer, document: str, notes: Notes) -> dict[Group, list[Mention]]:
        """The mentions to score, reduced to span and label so that no choice among duplicates can matter."""
        mentions = self.labels.apply(layer.mentions, notes)
        by_concept = self.level == "concept"
        if not by_concept and (ordered := _ordered_groups(mentions)) is not None:
            return ordered
        groups: dict[Group, list[Mention]] = {}
        seen = set()
        for mention in mentions:
            begin, end, label, ids, score, fragments, reason = mention
            if begin == end and not self.keep_empty:
                notes.count("empty spans, not scored", f"document {document}, at {begin}")
                continue
            if ids or reason or score is not None:
                mention = Mention(begin, end, label, fragments=fragments)
            group = label, tuple(sorted(self._identifiers(ids))) if by_concept else ()
            if by_concept and not group[1]:
                notes.count("mentions with no identifier, not scored at concept level")
                continue
            if (mention, group) in seen:
                fate = "each counted, as BioCreative's scorer does" if self.keep_duplicates else "counted once"
                notes.count(f"duplicate mentions, {fate}", f"document {document}, {begin}-{end}")
                if not self.keep_duplicates:
                    continue
            seen.add((mention, group))
            groups.setdefault(group, []).append(mention)
        return groups

    def identifiers(self, layer: Layer, notes: Notes) -> set[str]:
        """A document's identifiers: those of its selected mentions, and those given without a mention."""
        found = self._identifiers(layer.ids)
        notes.count("repeated identifiers of a document, counted once", times=len(layer.ids) - len(set(layer.ids)))
        for mention in self.labels.apply(layer.mentions, notes):
            ids = self._identifiers(mention.ids)
            notes.count("mentions with no identifier, not scored at document level", times=not ids)
            found |= ids
        return found

    def _identifiers(self, ids: Iterable[str]) -> set[str]:
        real = filter(is_identifier, ids)
        return set(map(bare_identifier, real) if self.ignore_id_prefix else real)


def _ordered_groups(mentions: Iterable[Mention]) -> dict[Group, list[Mention]] | None:
    """The groups at mention level, if each mention begins after the one before and none is empty: nothing to note."""
    by_label: dict[str, list[Mention]] = {}
    previous = -1
    for mention in mentions:
        begin, end, label, ids, score, fragments, reason = mention
        if not previous < begin < end:
            return None
        previous = begin
        if ids or reason or score is not None:
            mention = Mention(begin, end, label, (), None, fragments)
        if label in by_label:
            by_label[label].append(mention)
        else:
            by_label[label] = [mention]
    return {(label, ()): group for label, group in by_label.items()}
