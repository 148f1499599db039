"""Writing the report and its figures: during a run, beside a scoring, or again from a run folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from spanbench.api.command_line import typed_command
from spanbench.api.plugins import PathLike
from spanbench.consumers.raw_answers import AnswerKeeper
from spanbench.consumers.report.content import packed_corpora, read_content
from spanbench.consumers.report.figures.catalog import figures_of
from spanbench.consumers.report.figures.drawing import Figure
from spanbench.consumers.report.figures.svg import to_svg
from spanbench.consumers.report.page import page
from spanbench.consumers.report.recording import ANNOTATIONS_FILE, Recorder
from spanbench.consumers.report.without_texts import bare_manifest
from spanbench.framework.components import FileReader, Reader
from spanbench.framework.config.parameters import resolved_parameters
from spanbench.framework.config.pipeline import ConsumerStep, Pipeline
from spanbench.framework.errors import ConfigError, CorpusError, OutputError, suggest
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.calls import makes_calls
from spanbench.framework.storage.manifest import MANIFEST, MANIFEST_SCHEMA, make_manifest, read_manifest
from spanbench.framework.storage.outputs import check_outputs
from spanbench.framework.storage.run_folder import check_run_folder, staged_run_folder, write_json, write_results
from spanbench.framework.storage.staging import staged_file
from spanbench.framework.storage.stored_results import check_schema, load_results

REPORT_FILE = "report.html"
FIGURES_FOLDER = "figures"


class Drawn(NamedTuple):
    """The files that were written, the page first, and what there is to say about them."""

    files: list[Path]
    notes: list[str]


def report(run: PathLike, *, out: PathLike | None = None, texts: bool = True, taggers: Sequence[str] = ()) -> Drawn:
    """Draw a run folder's report again, and write its figures as SVG and PNG. No engine runs and no corpus is read.

    With `out`, the page alone is written, to that file, and the folder stays as it is. `taggers` are those of
    Figure 2's panels C and D.
    """
    folder, notes = Path(run), Notes()
    if (manifest := read_manifest(folder)) is None:
        problem = f"is not a run folder: it has no readable {MANIFEST}" if folder.exists() else "does not exist"
        raise CorpusError(problem, path=folder, hint="Give a folder that `spanbench run` or `sweep` wrote.")
    check_schema(manifest.get("schema"), MANIFEST_SCHEMA, folder / MANIFEST)
    results = load_results(folder)
    _check_taggers(taggers, results)
    if not (folder / ANNOTATIONS_FILE).exists():
        notes.add(f"the run has no {ANNOTATIONS_FILE}, so the report shows neither errors nor documents")
    try:
        html, figures = _draw(folder, results, manifest, texts=texts, taggers=tuple(taggers))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        hint = "Restore the files as the run wrote them, or repeat the run."
        raise CorpusError(f"holds results that were edited or damaged ({error!r})", path=folder, hint=hint) from error
    if out is not None:
        check_outputs([out], [folder])
        with staged_page(out) as staging:
            staging.write_bytes(html)
        return Drawn([Path(out)], list(notes))
    if not texts:
        notes.add(f"{ANNOTATIONS_FILE} keeps any texts that the run stored; pass on the page alone")
    files = {REPORT_FILE: html, **_figure_files(figures, notes)}
    # Listed first, so that an interruption leaves no file that would keep a later run from replacing the folder.
    with staged_file(folder / MANIFEST) as staging:
        write_json(staging, manifest | {"files": sorted({*manifest["files"], *files})})
    for name, content in files.items():
        with staged_file(folder / name) as staging:
            staging.write_bytes(content)
    return Drawn([folder / name for name in files], list(notes))


def run_and_store(
    pipeline: Pipeline,
    run: Callable[[Pipeline, Path], Results],
    scratch: Path | None,
    *,
    out: PathLike | None,
    report: PathLike | None,
    texts: bool = True,
    figures: bool = False,
) -> Results:
    """Write the run folder `out`, with its page, or else work in `scratch`. `report` is a file for the page too."""
    if out is not None:
        check_run_folder(Path(out), pipeline)
        if report is not None and Path(report).resolve() == Path(out, REPORT_FILE).resolve():
            report = None
        elif report is not None and Path(report).resolve().is_relative_to(Path(out).resolve()):
            hint = f"The folder gets its {REPORT_FILE} in any case. For a copy, name a file outside it."
            raise OutputError("lies in the run folder", path=Path(report), hint=hint)
    check_outputs([report], pipeline.input_paths())
    check_outputs([out, report], ())
    manifest = make_manifest(pipeline) | (_how_to_repeat(pipeline) if out is None else {})
    with ExitStack() as stack:
        copy = None if report is None else stack.enter_context(staged_page(report))
        folder = Path(scratch or "") if out is None else stack.enter_context(staged_run_folder(Path(out), manifest))
        recorder = ConsumerStep("report", Recorder(folder / ANNOTATIONS_FILE, pipeline, texts), ())
        observers = [recorder]
        if texts and out is not None and any(map(makes_calls, pipeline.steps)):
            observers.append(ConsumerStep("answers", AnswerKeeper(folder, pipeline.steps), ()))
        results = run(replace(pipeline, observers=observers), folder)
        manifest |= {"tagging": results.tagging} if results.tagging else {}
        manifest |= {} if texts else bare_manifest(manifest)
        if pipeline.resolved:
            write_results(folder, results, pipeline.resolved)
        html, drawn = _draw(folder, results, manifest)
        for page_file in filter(None, [folder / REPORT_FILE, copy]):
            page_file.write_bytes(html)
        if figures:
            notes = Notes()
            for name, content in _figure_files(drawn, notes).items():
                (folder / FIGURES_FOLDER).mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
            # These are about the pictures, so they come after scores.json is written.
            results.notes += notes
    results.folder = None if out is None else Path(out)
    return results


def _how_to_repeat(pipeline: Pipeline) -> dict[str, Any]:
    """For a page with no run folder, and so with no config that could be run again."""
    # The parameters of a reader of objects are the objects.
    settings = {
        place: resolved_parameters(component)
        for place, component in pipeline.components()
        if isinstance(component, FileReader) or not isinstance(component, Reader)
    }
    listed = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False, default_flow_style=None)
    return {
        "command": typed_command.get(),
        "seeds": {step.name: step.consumer.seed for step in pipeline.consumers if hasattr(step.consumer, "seed")},
        "settings": "" if pipeline.resolved else listed,
    }


@contextmanager
def staged_page(target: PathLike) -> Iterator[Path]:
    # Also keeps a forgotten FILE from making the next argument, which may be a corpus, the one to overwrite.
    if Path(target).suffix.lower() not in (".html", ".htm"):
        raise OutputError("is no name for a web page", path=Path(target), hint="Give a file name that ends in .html.")
    with staged_file(Path(target)) as staging:
        yield staging


def _draw(
    folder: Path, results: Results, manifest: dict[str, Any], *, texts: bool = True, taggers: tuple[str, ...] = ()
) -> tuple[bytes, list[Figure]]:
    corpora = packed_corpora(folder, texts=texts)
    texts = texts and manifest.get("texts", True) and all(corpus["texts"] for corpus in corpora)
    content = read_content(folder, results, manifest, taggers, texts=texts)
    figures = figures_of(content)
    return page(content, corpora, figures).encode(), figures


def _figure_files(figures: Sequence[Figure], notes: Notes) -> dict[str, bytes]:
    if not figures:
        notes.add("there are no scores, so there are no figures")
        return {}
    from spanbench.consumers.report.figures.png import to_png

    files = {}
    for figure in figures:
        files[f"{FIGURES_FOLDER}/{figure.name}.svg"] = to_svg(figure).encode()
        files[f"{FIGURES_FOLDER}/{figure.name}.png"] = to_png(figure, notes)
    return files


def _check_taggers(taggers: Sequence[str], results: Results) -> None:
    sweeps = results.sections.get("sweeps", [])
    known = {name for sweep in sweeps if sweep["correlations"] for name in sweep["taggers"]}
    if len(taggers) > 2:
        raise ConfigError("Figure 2 has panels for two taggers", hint="Name one or two.")
    for name in taggers:
        if name not in known:
            raise ConfigError(f"no Figure 2 of this run has the tagger '{name}'", hint=suggest(name, known))
