"""Label maps and filters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from spanbench.framework.model import UNLABELED, Mention
from spanbench.framework.notes import Notes

FILTERED = "mentions left out by the label filter"


@dataclass(frozen=True, kw_only=True)
class LabelRules:
    """Rename labels (each once: maps do not chain), keep `only` some, and then perhaps `ignore` them."""

    map: Mapping[str, str] = field(default_factory=dict)
    only: tuple[str, ...] = ()
    ignore: bool = False

    def __bool__(self) -> bool:
        return bool(self.map or self.only or self.ignore)

    def apply(self, mentions: Iterable[Mention], notes: Notes) -> tuple[Mention, ...]:
        if not self:
            return tuple(mentions)
        kept = []
        for mention in mentions:
            if (left_out := self.dropped(mention)) is not None:
                notes.count(FILTERED, left_out, examples=12)
                continue
            label = UNLABELED if self.ignore else self.map.get(mention.label, mention.label)
            kept.append(mention if label == mention.label else Mention(mention.begin, mention.end, label, *mention[3:]))
        return tuple(kept)

    def dropped(self, mention: Mention) -> str | None:
        """The mention's mapped label, if the filter leaves it out."""
        label = self.map.get(mention.label, mention.label)
        return label if self.only and label not in self.only else None

    def note_unused(self, seen: Iterable[str], notes: Notes) -> None:
        """Point out rules that are usually slips: those that met none of the labels `seen`, and a map to the tag O."""
        labels = set(seen)
        mapped = {self.map.get(label, label) for label in labels}
        if "O" in mapped - labels and (not self.only or "O" in self.only):
            notes.add("mentions mapped to 'O' still count, under that label; to leave them out, keep --only the others")
        unused = [label for label in self.map if label not in labels]
        unused += [label for label in self.only if label not in mapped]
        for label in unused:
            present = ", ".join(sorted(labels)[:12]) or "none"
            notes.add(f"the label {label!r} is mapped or filtered, but never occurs; labels seen: {present}")
