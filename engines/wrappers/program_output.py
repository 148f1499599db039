"""Prepares what a program wrote for the reader of its format."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from spanbench.engines.wrappers import standoff
from spanbench.engines.wrappers.process import tail
from spanbench.engines.wrappers.program_input import TYPE_SYSTEM
from spanbench.engines.wrappers.segments import Segment
from spanbench.framework.errors import EngineError
from spanbench.framework.input.files import files_in
from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD, Deferred, Mention, moved

_TAG = re.compile(r"<(?:/|START:)([^\s<>]+)\s*>")


def written_files(placeholder: str, path: Path, stdout: bytes) -> list[bytes]:
    files = files_in(path) if path.exists() else []
    if not files:
        raise EngineError(f"it wrote no file for {{{placeholder}}}{tail(stdout, 'stdout')}")
    return [file.path.read_bytes() for file in files]


def result_lines(outputs: Iterable[bytes], encoding: str, skip: Sequence[str]) -> list[str]:
    """The lines, without their ends, and without those whose start matches a pattern in `skip`."""
    try:
        texts = [output.decode(encoding).removeprefix("\ufeff") for output in outputs]
    except UnicodeError as error:
        raise EngineError(f"its output cannot be decoded: {error}", hint="Name its `encoding`.") from None
    lines = (line.rstrip("\r") for text in texts if text for line in text.removesuffix("\n").split("\n"))
    chatter = [re.compile(pattern) for pattern in skip]
    return [line for line in lines if not any(pattern.match(line) for pattern in chatter)]


def paired_answers(segments: Sequence[Segment], lines: Sequence[str]) -> list[tuple[Segment, object]]:
    """A model's answer for each segment: a line each, as it is, as a JSON string, or as {"id": ..., "answer": ...}.

    The answer for a lone segment may take any number of lines.
    """
    if len(segments) == 1 or len(lines) != len(segments):
        lines = ["\n".join(lines)] if len(segments) == 1 else list(filter(str.strip, lines))
    answers: list[object] = []
    records = []
    for line in lines:
        id, answer = None, line
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), str):
                answer = value
            elif isinstance(value, dict) and value.keys() >= {"id", "answer"}:
                id, answer = str(value["id"]), value["answer"]
        records.append(Record(id=id, text=None, line=len(answers)))
        answers.append(answer)
    try:
        return [(segment, answers[record.line or 0]) for segment, record in standoff.pair(segments, records)]
    except EngineError as error:
        error.hint = "Print one line for each text. Write an answer of several lines as a JSON string."
        raise


def inline_options(output: str, segments: Sequence[Segment]) -> dict[str, Any]:
    """Mentions are the tags that the program added. An <i> that was in the text stays text."""
    added = Counter(_TAG.findall(output)) - Counter(name for segment in segments for name in _TAG.findall(segment.text))
    # With an empty list, the reader would take every element for a mention.
    return {"tags": list(added) or ["spanbench-none"], "other_tags": "keep", "unescape": False}


def xmi_options(segments: Sequence[Segment], places: Mapping[str, Path], *, given_types: bool) -> dict[str, Any]:
    if not any(places["output_folder"].glob("*.xmi")):
        raise EngineError("it wrote no .xmi file to {output_folder}", hint="Give each the name of its input file.")
    options: dict[str, Any] = {"layer": GOLD} if segments[0].document.layers else {}
    first = segments[0].document
    given_types |= any([first.external, *(first.layer(name).external for name in first.layers)])
    if given_types and not any(places["output_folder"].glob("*.xml")):
        options["typesystem"] = places["input_folder"] / TYPE_SYSTEM
    return options


def take_over_cas(segment: Segment, record: Record, *, keeps_inputs: bool) -> None:
    """Take what a program did to the CAS that it was given, beside adding mentions and relations."""
    from spanbench.framework.uima.exchange import adopt
    from spanbench.framework.uima.harvest import CHANGED_INPUTS

    document = segment.document
    if record.text != segment.text:
        document.note("documents whose text it changed, so that only its own mentions are taken", document.id)
        return
    if record.external:
        adopt(document, record.external.built() if isinstance(record.external, Deferred) else record.external)
    for name in filter(record.other_layers.__contains__, document.layers):
        given, returned = document.layer(name), record.other_layers[name]
        changed = set(map(_unscored, returned.mentions)) - set(map(_unscored, given.mentions))
        segment.mentions += [m for m in map(_unscored, returned.mentions) if keeps_inputs or m in changed]
        if keeps_inputs:
            relations = (relation.with_mentions(_unscored) for relation in returned.relations)
            segment.relations += [relation._replace(score=relation.score or None) for relation in relations]
        elif changed:
            document.note(CHANGED_INPUTS, document.id)


def _unscored(mention: Mention) -> Mention:
    """Apache UIMA writes 0 where there was no score."""
    return mention._replace(score=mention.score or None)


def in_a_row(records: Iterable[Record]) -> tuple[str, list[Mention]]:
    """The records as one text: a program need not break sentences and documents where its input did."""
    texts: list[str] = []
    mentions: list[Mention] = []
    offset = 0
    for record in records:
        mentions += [moved(mention, offset) for mention in record.mentions]
        texts.append(record.text or "")
        offset += len(texts[-1]) + 1
    return "\n".join(texts), mentions
