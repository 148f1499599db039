"""Makes the reader for a path, recognising its format where none is given."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spanbench.framework.components import Reader
from spanbench.framework.config.parameters import build, parameters_of
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, CorpusError, wrap_errors
from spanbench.framework.input.files import Probe, archive_of, is_folder
from spanbench.framework.registry import BUILT_IN, Registry

_CONLL_SUFFIXES = {".conll", ".iob", ".iob2", ".bio", ".tsv", ".txt"}
# A token and a tag. What stands between them is no number, as an offset would be.
_CONLL_ROW = re.compile(r"\S+(?:[ \t][^\s\d]\S*){0,8}[ \t](?:O|[BIESLU]-\w[\w.-]*)")


def reader_for(
    path: Path,
    registry: Registry,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    trust_offsets: bool = False,
    options: Mapping[str, Any] | None = None,
    if_empty: str | None = None,
) -> Reader:
    """`options` are further parameters of the reader.

    `if_empty` is given for predictions, which alone may be empty: it is the format of a file with nothing in it.
    """
    options = nested_options(options or {})
    name = format or format_of(path, registry, options, encoding=encoding, if_empty=if_empty)
    reader_class = registry.get("reader", name)
    accepted = parameters_of(reader_class)
    if "path" not in accepted:
        raise ConfigError(f"the reader '{name}' takes no path", hint="Use it from a config, with `spanbench run`.")
    general = {"path": path, "encoding": encoding, "trust_offsets": trust_offsets}
    given = {key: value for key, value in general.items() if key in accepted} | options
    reader: Reader = build(reader_class, Node.of(given), f"reader '{name}'")
    return reader


def format_of(
    path: Path, registry: Registry, options: Mapping[str, Any], *, encoding: str, if_empty: str | None = None
) -> str:
    """A parameter that only one reader has tells the format. JSON that needs a mapping has no other sign."""
    given = nested_options(options).keys()
    if given & {"marks", "answer_field"}:
        return "answers"
    if "columns" in given:
        return "table"
    otherwise = "jsonl" if given & {"mapping", "tool"} else ""
    return recognize(path, registry, encoding=encoding, if_empty=if_empty, otherwise=otherwise)


def nested_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A key such as `mapping.begin` gives one entry of a parameter that has several."""
    nested = {key: value for key, value in options.items() if "." not in key}
    for key in [key for key in options if "." in key]:
        outer, _, inner = key.partition(".")
        if outer in options:
            raise ConfigError(f"both '{outer}' and '{key}' are given", hint=f"Give '{outer}' whole, or in parts.")
        nested.setdefault(outer, {})[inner] = options[key]
    return nested


def _candidates(probe: Probe, registry: Registry) -> list[str]:
    """The readers to ask. Asking one means importing it, which for all takes longer than scoring a small file."""
    names = registry.names("reader")
    if len(probe.files) == 1 and probe.suffixes <= _CONLL_SUFFIXES and not is_folder(probe.path):
        lines = probe.heads[0].split("\n")[:-1]
        rows = list(filter(None, lines))
        if "" in lines and rows and all(map(_CONLL_ROW.fullmatch, rows)):
            return [name for name in names if name == "conll" or registry.plugin_of("reader", name) != BUILT_IN]
    return names


def recognize(
    path: Path, registry: Registry, *, encoding: str = "utf-8", if_empty: str | None = None, otherwise: str = ""
) -> str:
    """`otherwise` is the format of what no reader claims."""
    probe = Probe(path, encoding)
    fitting, asked = [], {}
    for name in _candidates(probe, registry):
        try:
            reader_class = asked[name] = registry.get("reader", name)
        except ConfigError:
            continue  # One broken plugin must not stop other formats from being read.
        with wrap_errors(f"the reader '{name}'"):
            if (if_empty or not reader_class.only_predictions) and reader_class.recognizes(probe):
                fitting.append(name)
    beaten = {other for name in fitting for other in registry.get("reader", name).wins_over}
    fitting = [name for name in fitting if name not in beaten]
    fitting = [name for name in fitting if not registry.get("reader", name).last_resort] or fitting
    fitting = fitting or [name for name in asked if asked[name]._recognizes_unclaimed(probe)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        hint = "Name the right one with --format (or --gold-format, --pred-format)."
        if (path / "scores.json").is_file():
            hint = "It seems to be a run folder. Those are for `compare`, `diff`, `report` and --baseline."
        raise CorpusError(f"fits several formats: {', '.join(fitting)}", path=path, hint=hint)
    if otherwise:
        return otherwise
    if not any(head.strip() for head in probe.heads):
        if if_empty:
            return if_empty
        raise CorpusError("is empty", path=path, hint="Check the path.")
    if packed := next((file for file in probe.files if archive_of(file.path) == file.path), None):
        raise CorpusError("holds an archive, and no corpus beside it", path=path, hint=f"Name {packed.path} itself.")
    # In a folder, the commonest kind of file is the likeliest to be the corpus.
    suffix, _ = Counter(file.suffix for file in probe.files).most_common(1)[0]
    likeliest = next(file for file in probe.files if file.suffix == suffix)
    if suffix == ".zip":
        likeliest.zip_members()  # Readers pass over one that is damaged or past a limit, and this says which.
    if refusal := likeliest.refusal(encoding):
        raise refusal
    if any("\0" in head for head in probe.heads):
        hint = "If it is UTF-16 with no byte-order mark, give --encoding utf-16-le. Otherwise export it as text."
        raise CorpusError(f"is not {encoding} text", path=path, hint=hint)
    hint = f"Name it with --format: {', '.join(registry.names('reader'))}."
    if suffix == ".csv":
        hint = (
            "A table of spans needs a header such as doc_id, start, end, label, with offsets that count characters. "
            "Name other columns as in --with columns.begin=From. "
            f"A table of sentences needs a column named tokens, and one of tags. If it is no such table: {hint}"
        )
    raise CorpusError("its format is not recognised", path=path, hint=hint)
