"""What the readers of UIMA's formats share: choosing the annotations of a CAS that are its mentions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.file_names import is_stem_for
from spanbench.framework.files import File
from spanbench.framework.identifiers import split_identifiers
from spanbench.framework.model import GOLD, UNLABELED, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.record import Record

if TYPE_CHECKING:
    from cassis import Cas

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
# Remembers in written files which foreign type is a copy of the gold, so that it stays hidden from engines.
_GOLD_TYPE = "uima.gold_type"
_BACKGROUND = (".segmentation.", ".metadata.", ".lexmorph.", "uima.", "spanbench.", ".clarin.webanno.api.")


@dataclass(frozen=True, kw_only=True)
class UimaReader(FileReader):
    """Mentions are the annotations of `type`, labelled by `feature` and identified by `id_feature`.

    Without `type` they are spanbench's own mentions of `layer`, or else DKPro's NamedEntity.
    """

    type: str | None = None
    feature: str | None = None
    id_feature: str | None = None
    layer: str | None = None

    def cases(self, notes: Notes) -> "Iterable[tuple[File, Cas]]":
        raise NotImplementedError

    def read(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=False)

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=True)

    def _records(self, notes: Notes, *, predictions: bool) -> Iterator[Record]:
        unread: Counter[str] = Counter()
        found = False
        for file, cas in self.cases(notes):
            try:
                record, chosen = self._record(cas, notes, predictions)
            except CorpusError as error:
                raise error.at(file.path) from None
            if record.id is None or not is_stem_for(file.stem, record.id):
                record.id = file.stem
            record.path = file.path
            found = found or bool(record.mentions) or chosen is None
            unread.update(
                annotation.type.name
                for annotation in cas.select_all_annotations()
                if not any(part in annotation.type.name for part in _BACKGROUND)
                and not (chosen and cas.typesystem.is_instance_of(annotation.type.name, chosen))
            )
            yield record
        if unread and not found and self.type is None:
            hint = f"Name the type to read, as in --with type={unread.most_common(1)[0][0]} (`type` in a config)."
            raise CorpusError(
                f"has no NamedEntity; its types are {', '.join(sorted(unread))}", path=self.path, hint=hint
            )
        for name, times in sorted(unread.items()):
            notes.count("annotations of other types, kept but not scored", name.rpartition(".")[2], times=times)

    def _record(self, cas: "Cas", notes: Notes, predictions: bool) -> tuple[Record, str | None]:
        """The record, and the name of the foreign type that gave its mentions, if one did."""
        from spanbench.framework.cas import layers_in, metadata_of, to_record

        if cas.sofa_string is None:
            raise CorpusError("has no text in its initial view", hint="Export the view that holds the text.")
        own = layers_in(cas)
        chosen = None if own and self.type is None else self._type_name(cas)
        hidden = {NAMED_ENTITY, chosen, metadata_of(cas).get(_GOLD_TYPE)}
        gold = [item for name in hidden if name and cas.typesystem.contains_type(name) for item in cas.select(name)]
        if chosen is None:
            return to_record(cas, layer=self._layer_name(list(own), predictions), gold=gold), None
        record = to_record(cas, gold=gold)
        record.mentions, record.stated = [], []
        record.metadata[_GOLD_TYPE] = chosen
        if cas.typesystem.contains_type(chosen):
            self._add_mentions(record, cas, cas.typesystem.get_type(chosen), notes)
        return record, chosen

    def _layer_name(self, layers: list[str], predictions: bool) -> str:
        if self.layer is not None:
            if self.layer not in layers:
                raise CorpusError(f"has no layer '{self.layer}'", hint=suggest(self.layer, layers))
            return self.layer
        # As predictions, a guess could score the gold against itself.
        if len(layers) == 1 or (GOLD in layers and not predictions):
            return GOLD if GOLD in layers else layers[0]
        option = "--pred-with" if predictions else "--gold-with"
        hint = f"Name one, as in {option} layer={layers[-1]} (`layer` in a config)."
        raise CorpusError(f"has several layers: {', '.join(layers)}", hint=hint)

    def _type_name(self, cas: "Cas") -> str:
        if self.type is None:
            return NAMED_ENTITY
        names: list[str] = [t.name for t in cas.typesystem.get_types() if t.get_feature("begin")]
        fitting = [name for name in names if name == self.type] or [n for n in names if n.endswith(f".{self.type}")]
        if len(fitting) != 1:
            present = fitting or {annotation.type.name for annotation in cas.select_all_annotations()}
            problem = "several annotation types" if fitting else "no annotation type"
            raise CorpusError(f"has {problem} named '{self.type}'", hint=suggest(self.type, present))
        return fitting[0]

    def _add_mentions(self, record: Record, cas: "Cas", type_: Any, notes: Notes) -> None:
        label_feature, id_feature = self._features(type_, cas)
        for annotation in sorted(cas.select(type_), key=lambda item: (item.begin or 0, item.end or 0)):
            label = getattr(annotation, label_feature) if label_feature else None
            if label in (None, ""):
                # DKPro also tells classes apart by subtype, such as Person.
                by_type = not label_feature or annotation.type.name != type_.name
                label = annotation.type.short_name if by_type else UNLABELED
                notes.count(f"annotations with no label, given the label {UNLABELED}", times=not by_type)
            ids = split_identifiers(str(getattr(annotation, id_feature) or "")) if id_feature else ()
            record.add(Mention(annotation.begin or 0, annotation.end or 0, str(label).strip() or UNLABELED, ids))

    def _features(self, type_: Any, cas: "Cas") -> tuple[str | None, str | None]:
        """The features that hold the label and the identifier."""
        primitive = [f for f in type_.all_features if cas.typesystem.is_primitive(f.rangeType)]
        # cassis appends "_" to the names `type` and `self`.
        names = {f.name.removesuffix("_"): f.name for f in primitive if f.name not in ("begin", "end")}
        for wanted in filter(None, (self.feature, self.id_feature)):
            if wanted not in names:
                raise CorpusError(f"the type {type_.name} has no feature '{wanted}'", hint=suggest(wanted, names))
        identifier = self.id_feature or ("identifier" if "identifier" in names else None)
        usual = [name for name in ("value", "label") if name in names]
        candidates = [self.feature] if self.feature else usual[:1] or [name for name in names if name != identifier]
        if len(candidates) > 1:
            hint = f"Name it, as in --with feature={candidates[0]} (`feature` in a config)."
            raise CorpusError(f"the label of {type_.name} could be any of {', '.join(candidates)}", hint=hint)
        return names[candidates[0]] if candidates else None, names[identifier] if identifier else None
