"""One token table or set of JSON records that holds the gold and the systems, each in a column of its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from spanbench.api.plugins import make_registry
from spanbench.api.reading import ReadOptions, Source, as_reader, is_path
from spanbench.api.stored_predictions import ScoreOptions, for_side
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, SpanbenchError
from spanbench.framework.notes import Notes
from spanbench.readers.formats.conll.layout import GOLD_NAME, USUAL_NAME
from spanbench.readers.formats.conll.reader import Conll

_OTHER_LAYER = re.compile(r"(pos|chunks?|nested)([ _-]?(tags?|labels?))?", re.IGNORECASE)
_UNREAD_KEYS = re.compile(r"values under keys of documents, not read: \d+ \((.*)\)$")


class Sides(NamedTuple):
    """What is to be read, and the names of the columns that are accounted for."""

    gold: Source
    systems: list[Source]
    options: dict[str, Any]
    columns: Sequence[str] = ()

    def without_false_notes(self, notes: list[str]) -> list[str]:
        """The reader of one key does not know that the others are read too."""
        known = {name.lower() for name in self.columns}
        return [n for n in notes if not ((keys := _UNREAD_KEYS.search(n)) and known.issuperset(keys[1].split("; ")))]


def sides_in(source: Source, options: ScoreOptions, notes: Notes) -> Sides:
    """With no systems in the answer, `source` is left to be read as a conlleval file."""
    source = list(source) if isinstance(source, Iterator) else source
    path = Path(source) if is_path(source) else None
    gold_side, pred_side = _sides(options)
    parameter, labels, conlleval, format = _columns(source, gold_side, options)
    gold_given, pred_given = (Node.of(side["options"].get(parameter)) for side in (gold_side, pred_side))
    if gold_given.value is not None:
        golds = [name for name in labels if name.lower() == gold_given.text.lower()]
        if not golds:
            return Sides(source, [], {})
    else:
        golds = list(filter(GOLD_NAME.fullmatch, labels))
    columns = _akin(labels, golds[0] if golds else next(reversed(labels), ""))
    if not golds and (len(columns) > 2 or not conlleval or any("pred" in name.lower() for name in columns)):
        golds = list(filter(USUAL_NAME.fullmatch, columns))
    if len(golds) != 1:
        if len(columns) <= (2 if conlleval else 1):
            return Sides(source, [], {})
        message = f"{', '.join(columns)} hold mentions, and their names do not tell which is the gold"
        hint = f"Name it, with --gold-with {parameter}=NAME. The others are then the systems."
        raise ConfigError(message, path=path, hint=hint)
    gold = golds[0]
    names = [name for name in columns if name != gold and not GOLD_NAME.fullmatch(name)]
    if pred_given.value is not None:
        names = [pred_given.text]
    if conlleval and conlleval[0] == gold and names in ([], [conlleval[1]]) and gold_given.value is None:
        return Sides(source, [], {})
    if [name.lower() for name in names] in ([], [gold.lower()]):
        message = f"there are no predictions to score: '{gold}' is the gold, and would be scored against itself"
        hint = f"Give PRED, or name a system's column with --pred-with {parameter}=NAME."
        raise ConfigError(message, path=path, hint=hint)
    systems = f"{', '.join(map(repr, names))} for the system{'s' * (len(names) > 1)}"
    if pred_given.value is None or conlleval[:1] != (gold,):
        notes.add(f"'{gold}' is taken for the gold, and {systems}")
    for name in labels if pred_given.value is None else ():
        if name not in (gold, *names):
            notes.count("columns of another layer or with other labels, not taken for systems", name, examples=12)
    registry, readers = make_registry(options.get("plugins", ())), {}
    for name in names:
        own: ReadOptions = {**pred_side, "options": {parameter: name, **pred_side["options"]}}
        own["format"] = format
        readers[name if len(names) > 1 else "predicted"] = as_reader(source, name, registry, own, predictions=True)
    return Sides(source, [readers], {"gold_options": {**gold_side["options"], parameter: gold}}, list(labels))


def check_format(path: Path, options: ScoreOptions) -> None:
    """Raise the reason, if there is one, for which `sides_in` could not look into this file."""
    as_reader(path, "gold", make_registry(options.get("plugins", ())), _sides(options)[0])


def note_one_column(gold: Source, systems: Sequence[Source], options: ScoreOptions, notes: Notes) -> None:
    """Where the gold's file is given again as predictions, and the options name the same column for both."""
    if not is_path(gold) or not any(is_path(own) and Path(own).resolve() == Path(gold).resolve() for own in systems):
        return
    gold_side, pred_side = _sides(options)
    parameter, labels, _, _ = _columns(gold, gold_side, options)
    ours, theirs = (Node.of(side["options"].get(parameter)).value for side in (gold_side, pred_side))
    if len(labels) > 1 and theirs is not None and (theirs == ours if ours else GOLD_NAME.fullmatch(str(theirs))):
        notes.add(
            f"the predictions may be read from the gold's column: {parameter}={theirs} is on both sides. For the "
            f"systems among {', '.join(labels)}, give the file alone, as in `spanbench score {Path(gold).name}`"
        )


def _sides(options: ScoreOptions) -> tuple[ReadOptions, ReadOptions]:
    return (
        for_side(options, options.get("gold_format"), options.get("gold_options")),
        for_side(options, options.get("pred_format"), options.get("pred_options")),
    )


def _columns(
    source: Source, side: ReadOptions, options: ScoreOptions
) -> tuple[str, dict[str, set[str]], tuple[str, ...], str]:
    """The parameter that picks a column, the labels in each, the two that conlleval takes, and the format."""
    parameter, labels, conlleval = "field", dict[str, set[str]](), tuple[str, ...]()
    reader, format = None, "conll"
    with suppress(SpanbenchError):  # It is reported when the source is read in earnest.
        reader = as_reader(source, "gold", make_registry(options.get("plugins", ())), side)
    if isinstance(reader, Conll):
        parameter, (labels, conlleval) = "tag_column", reader._labels_by_column()
    elif reader:
        from spanbench.readers.formats.json.jsonl import Jsonl
        from spanbench.readers.formats.json.stored_objects import Dataset
        from spanbench.readers.formats.json.unusual_key import labels_by_key

        if isinstance(reader, Jsonl):
            format = "dataset" if isinstance(reader, Dataset) else "jsonl"
            labels = labels_by_key(reader._files(Notes()), reader.encoding)
    renamed = options.get("map") or {}
    labels = {name: {renamed.get(label, label) for label in labels[name]} for name in labels}
    return parameter, labels, conlleval, format


def _akin(labels: Mapping[str, set[str]], anchor: str) -> list[str]:
    """Where some columns share labels with `anchor`, those with only other labels are another layer, such as chunks."""
    names = [name for name in labels if not _OTHER_LAYER.fullmatch(name)]
    sharing = [name for name in names if name == anchor or labels[name] & labels[anchor]]
    return [name for name in names if name in sharing or len(sharing) < 2 or not labels[name]]
