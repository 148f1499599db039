"""YAML as data in which every scalar is text, so that a document named 1e10 or a text that reads "no" survives."""

from collections.abc import Iterator
from typing import Any

import yaml

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.files import File

_DEEPEST = 50


def load_plain_yaml(file: File, encoding: str) -> Any:
    with file.open_text(encoding) as stream:
        source = stream.read()
    # Built from the parser's events: PyYAML's own loaders drop a repeated key, and the fast one has no depth limit.
    events = yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        values = [_value(event, events, {}, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = f"is not valid YAML: {getattr(error, 'problem', error)}"
        hint = "Check that the file is whole, and its indentation and quotes."
        raise CorpusError(message, path=file.path, line=mark and mark.line + 1, hint=hint) from None
    except CorpusError as error:
        raise error.at(file.path) from None
    if len(values) > 1:
        raise CorpusError(f"holds {len(values)} YAML documents", path=file.path, hint="Remove the `---` between them.")
    return values[0] if values else None


def _value(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    line = event.start_mark.line + 1
    if depth > _DEEPEST:
        raise CorpusError(f"is nested more than {_DEEPEST} deep", line=line)
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise CorpusError(f"the alias *{event.anchor} refers to nothing", line=line, hint="Put text in quotes.")
        return anchors[event.anchor]
    value: Any
    if isinstance(event, yaml.ScalarEvent):
        value = event.value
    else:
        value = [] if isinstance(event, yaml.SequenceStartEvent) else {}
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            item = _value(inner, events, anchors, depth + 1)
            if isinstance(value, list):
                value.append(item)
            elif not isinstance(item, str):
                raise CorpusError("a key must be text", line=inner.start_mark.line + 1)
            elif item in value:
                raise CorpusError(f"the key {excerpt(item)} is repeated", line=inner.start_mark.line + 1)
            else:
                value[item] = _value(next(events), events, anchors, depth + 1)
    if event.anchor:
        anchors[event.anchor] = value
    return value
