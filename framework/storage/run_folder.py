"""The run folder, which appears whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import yaml

from spanbench.framework.components import Reader
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import OutputError
from spanbench.framework.oracles import marked_layers
from spanbench.framework.results import RESULTS_SCHEMA, Results, Score
from spanbench.framework.storage.manifest import MANIFEST, read_manifest
from spanbench.framework.storage.outputs import check_outputs
from spanbench.framework.storage.staging import is_staging, staged, unused_name
from spanbench.framework.storage.stored_results import TABLES
from spanbench.framework.storage.tsv import as_lines, open_tsv, write_tsv

_DOCUMENT_COLUMNS = ("corpus", "consumer", "system", "matcher", "document", "tp", "fp", "fn", "unanswered")


@contextmanager
def staged_run_folder(target: Path, manifest: dict[str, Any]) -> Iterator[Path]:
    """A folder to write into. On success it gets the manifest and takes the place of `target`."""
    with staged(target, lambda: _check_replaceable(Path(os.path.realpath(target)))) as staging:
        staging.mkdir()
        yield staging
        write_json(staging / MANIFEST, manifest | {"folder": os.path.realpath(target), "files": _files_in(staging)})


def write_results(folder: Path, results: Results, resolved_config: dict[str, Any]) -> None:
    config = yaml.safe_dump(resolved_config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    (folder / "config.yaml").write_text(config, encoding="utf-8", newline="\n")
    (folder / "scores.json").write_text(results.to_json(), encoding="utf-8", newline="\n")
    if results.tables:
        tables = {key: list(map(asdict, listed)) for key, listed in results.tables.items()}
        write_json(folder / TABLES, {"schema": RESULTS_SCHEMA, "tables": tables})
    columns = [field.name for field in fields(Score)]
    write_tsv(folder / "scores.tsv", columns, (record.values() for record in results.records()))
    _write_document_counts(folder / "documents.tsv", results)


def _write_document_counts(path: Path, results: Results) -> None:
    """It has a row for each document, system and matcher, so the cells that repeat are formatted once."""
    revealed = marked_layers(results)
    write_tsv(path, (*_DOCUMENT_COLUMNS, *["oracle"] * bool(revealed)), ())
    with open_tsv(path, "a") as stream:
        for table in results.document_counts:
            # With an empty cell on either side, these bring their tabs along.
            documents = list(as_lines(("", document, "") for document in table.documents))
            for (system, matcher), counts in table.counts.items():
                head, tail = as_lines([(table.corpus, table.consumer, system, matcher), ("", revealed.get(system))])
                tail, unanswered = tail if revealed else "", table.unanswered.get(system, ())
                rows = enumerate(zip(documents, counts[0::3], counts[1::3], counts[2::3], strict=True))
                stream.writelines(
                    f"{head}{document}{tp}\t{fp}\t{fn}\t{int(at in unanswered)}{tail}\n"
                    for at, (document, tp, fp, fn) in rows
                )


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8", newline="\n")


def chosen_folder(out: Path | None, name: str) -> AbstractContextManager[Path]:
    """`out`, or else a name under `runs/` that no other run has or will take."""
    return nullcontext(out) if out else unused_name(Path("runs", name))


def check_run_folder(out: Path, pipeline: Pipeline) -> None:
    """A run may be added to a folder that it reads. One that is there already may be a part of a corpus, and stays."""
    inputs = [*pipeline.input_paths(), *pipeline.config_files]
    readers = [component for _, component in pipeline.components() if isinstance(component, Reader)]
    corpora = {path for reader in readers for path in reader.input_paths()} if out.exists() else set()
    check_outputs([out], inputs, may_lie_in=set(inputs) - corpora)


def _files_in(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())
    return sorted(name for name in names if name != MANIFEST and not is_staging(name))


def _check_replaceable(target: Path) -> None:
    """Only an empty folder, or an earlier run to which nothing was added, may be replaced."""
    if not target.exists():
        return
    hint = "Choose a new or empty folder for --out."
    if not target.is_dir():
        raise OutputError("is a file, not a folder", path=target, hint=hint)
    if Path.cwd().is_relative_to(target):
        raise OutputError("is or holds the working folder, and a run replaces its folder", path=target, hint=hint)
    if (manifest := read_manifest(target)) is None:
        if any(target.iterdir()):
            raise OutputError("is not empty, and is not a spanbench run", path=target, hint=hint)
    elif added := sorted({name for name in _files_in(target) if not name.endswith(".DS_Store")} - {*manifest["files"]}):
        raise OutputError(f"holds '{added[0]}', which the run there did not write", path=target, hint=hint)
