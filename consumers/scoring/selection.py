"""Selects what is scored in a layer: by label, by level, once each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal

from spanbench.framework.attributes import compared_attributes, values_of
from spanbench.framework.identifiers import bare_identifier, is_identifier
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import Layer, Mention, new_mention
from spanbench.framework.notes import Notes

Level = Literal["mention", "concept", "document", "character", "token", "relation"]
Group = tuple[str, tuple[str, ...], *tuple[str, ...]]
"""What must be equal before a matcher is asked: the label, the identifiers if they count, and attributes' values."""
Groups = Mapping[Group, Sequence[Mention]]
Layers = Mapping[str, Groups]
_NOTHING_MORE = Mention(0, 0)[3:]


@dataclass(frozen=True, kw_only=True)
class Selection:
    labels: LabelRules
    level: Level = "mention"
    ignore_id_prefix: bool = False
    attributes: tuple[str, ...] = ()
    # For the shared tasks whose official scorers count these.
    keep_duplicates: bool = False
    keep_empty: bool = False

    def groups(self, layer: Layer, document: str, notes: Notes) -> Groups:
        """The mentions to score. At document level each identifier is a group, with one mention that has no span."""
        mentions = self.labels.apply(layer.mentions, notes)
        if self.level == "document":
            return self._identifier_groups(layer.ids, mentions, notes)
        by_concept = self.level == "concept"
        if not by_concept and not self.attributes and (ordered := ordered_groups(mentions)) is not None:
            return ordered
        groups: dict[Group, list[Mention]] = {}
        places: dict[object, int] = {}
        for mention in mentions:
            if mention.is_invented:
                # No gold is in its group, so no matcher is asked about it.
                own = groups.setdefault((mention.label, (mention.reason,)), [])
                if places.setdefault((mention.begin, mention.label, mention.reason), len(own)) == len(own):
                    own.append(mention)
                continue
            if mention.begin == mention.end and not self.keep_empty:
                notes.count("empty spans, not scored", f"document {document}, at {mention.begin}")
                continue
            group: Group = mention.label, tuple(sorted(self._identifiers(mention.ids))) if by_concept else ()
            if by_concept and not group[1]:
                notes.count("mentions with no identifier, not scored at concept level")
                continue
            if self.attributes:
                group = (group[0], group[1], *values_of(mention, self.attributes))
            kept = groups.setdefault(group, [])
            place = places.setdefault((mention.begin, mention.end, mention.fragments, group), len(kept))
            if place < len(kept):
                fate = "each counted, as BioCreative's scorer does" if self.keep_duplicates else "counted once"
                notes.count(f"duplicate mentions, {fate}", f"document {document}, {mention.begin}-{mention.end}")
                if not self.keep_duplicates:
                    kept[place] = _merged(kept[place], mention)
                    continue
            kept.append(mention)
        return groups

    def as_compared(self, mention: Mention) -> Mention:
        """Just what must be equal for a strict match."""
        if mention.is_invented or not (self.attributes or self.level == "concept"):
            return bare(mention)
        ids = tuple(sorted(self._identifiers(mention.ids))) if self.level == "concept" else ()
        return bare(mention)._replace(ids=ids, attributes=compared_attributes(mention, self.attributes))

    def _identifier_groups(self, listed: Sequence[str], mentions: Iterable[Mention], notes: Notes) -> Groups:
        """Those of the mentions, each with its highest score, and those that are given without a mention."""
        scores: dict[str, float | None] = dict.fromkeys(self._identifiers(listed))
        notes.count("repeated identifiers of a document, counted once", times=len(listed) - len(set(listed)))
        for mention in mentions:
            ids = {mention.reason} if mention.is_invented else self._identifiers(mention.ids)
            notes.count("mentions with no identifier, not scored at document level", times=not ids)
            for id in ids:
                scores[id] = max(scores.get(id), mention.score, key=score_order)
        return {("", (id,)): [Mention(0, 0, "", (id,), scores[id])] for id in sorted(scores)}

    def _identifiers(self, ids: Iterable[str]) -> set[str]:
        real = filter(is_identifier, ids)
        return set(map(bare_identifier, real) if self.ignore_id_prefix else real)


def score_order(score: float | None) -> float:
    return -inf if score is None else score


def bare(mention: Mention) -> Mention:
    """Just its span and label, or the string that was invented."""
    if type(mention) is Mention and mention[3:] == _NOTHING_MORE:
        return mention
    reason = mention.reason if mention.is_invented else ""
    return new_mention((mention.begin, mention.end, mention.label, (), None, mention.fragments, reason))


def in_text_order(groups: Groups) -> list[Mention]:
    mentions = (mention for group in groups.values() for mention in group)
    return sorted(
        mentions, key=lambda mention: (mention.begin, mention.end, mention.label, mention.fragments, mention.ids)
    )


def _merged(one: Mention, other: Mention) -> Mention:
    """Duplicates as one mention, whatever their order: the one with the higher score, with the identifiers of both."""
    best = max(one, other, key=lambda mention: (score_order(mention.score), mention.reason))
    return best if one.ids == other.ids else best._replace(ids=tuple(sorted({*one.ids, *other.ids})))


def ordered_groups(mentions: Iterable[Mention]) -> Groups | None:
    """The groups by label, if each mention begins after the one before and none is empty: there is nothing to note."""
    groups: dict[Group, list[Mention]] = {}
    previous = -1
    for mention in mentions:
        if not previous < (begin := mention.begin) < mention.end:
            return None
        previous = begin
        if (group := (mention.label, ())) in groups:
            groups[group].append(mention)
        else:
            groups[group] = [mention]
    return groups
