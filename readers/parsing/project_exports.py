"""Picks one annotator's finished documents out of a project that INCEpTION or WebAnno exported.

An export holds the uploads in source/, the work as Java objects in annotation_ser/ and curation_ser/, and the state of
each document in exportedproject.json. If a secondary format was chosen, the work is also there in that format, as
annotation/DOCUMENT/USER.EXT and curation/DOCUMENT/CURATION_USER.EXT. Only these can be read.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath

from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.input.files import File, files_beside
from spanbench.framework.notes import Notes

_CURATED = "CURATION_USER"
# The document as it was uploaded, before anyone worked on it.
_UNANNOTATED = "INITIAL_CAS"
# Binary CASes, and plain text, which has no annotations.
_UNREADABLE = (".bin", ".ser", ".txt")
_WORK = re.compile(r"(?P<root>.*)/(?:annotation|curation)/(?P<document>[^/]+)/(?:(?P<zip>[^/]+)\.zip/)?[^/]+$")
_MANIFEST = re.compile(r"exportedproject[^/]*\.json$")
_SIGN = re.compile(
    rf"/{_MANIFEST.pattern}|/(annotation|curation)(_ser/[^/]+/[^/]+\.ser$|/[^/]+/({_CURATED}\.|{_UNANNOTATED}\.))"
)


def is_project(files: list[File]) -> bool:
    # Every reader asks this of every corpus, so most files are ruled out by a word.
    here = Path.cwd().as_posix()
    paths = (f"{here}/{file.path.as_posix()}" for file in files)
    return any(_SIGN.search(path) for path in paths if "ation" in path or "exportedproject" in path)


def is_zipped_work(file: File) -> bool:
    """Whether the file came out of a zip that lies where a project keeps an annotator's work."""
    return (place := _place(file)) is not None and place["zip"] is not None


def readable_files(files: list[File], path: Path) -> list[File]:
    """Of a project, the annotators' work in its secondary format. Of anything else, all files."""
    only_java = files and all(file.suffix == ".ser" for file in files)
    if not only_java and not is_project(files):
        return files
    if work := [file for file in files if _place(file) and file.suffix not in _UNREADABLE]:
        return work
    raise CorpusError(
        "has its annotations as Java objects (.ser files), and in no secondary format that can be read",
        path=path,
        hint="In INCEpTION, export the project again with UIMA CAS XMI as the secondary format.",
    )


def work_of(
    files: list[File], annotator: str | None, path: Path, notes: Notes, *, predictions: bool, unfinished: bool
) -> list[File]:
    """The files of one annotator, each named for its document. The gold is the curated version, if there is one."""
    by_user, roots = _by_user(files)
    annotator = _chosen(annotator, sorted(by_user), path, notes, predictions)
    chosen = by_user[annotator]
    notes.add("of a project's export, only annotation/ and curation/ are read; not the uploads or the .ser files")
    for name in sorted({name for work in by_user.values() for name in work} - chosen.keys()):
        notes.count(f"documents that {annotator} has not annotated, left out", PurePosixPath(name).stem)
    in_progress = {name for root in roots for name in _unfinished(Path(root), annotator)}.intersection(chosen)
    for name in sorted(in_progress):
        fate = "read as they are" if unfinished else "left out"
        notes.count(f"documents that {annotator} has not finished, {fate}", PurePosixPath(name).stem)
    names = [name for name in chosen if unfinished or name not in in_progress]
    if not names:
        hint = "Mark them as finished and export again, or read them as they are with --with unfinished=true."
        raise CorpusError(f"has no document that {annotator} has finished", path=path, hint=hint)
    return [_named_for(name, chosen[name]) for name in names]


def annotators_of(files: list[File], notes: Notes, *, unfinished: bool) -> list[str]:
    """Those who have finished a document. The curator is none, since the curated version is made from their work."""
    by_user, roots = _by_user(files)
    annotators = []
    for user in sorted(by_user.keys() - {_CURATED, _UNANNOTATED}):
        if unfinished or by_user[user].keys() - {name for root in roots for name in _unfinished(Path(root), user)}:
            annotators.append(user)
        else:
            notes.count("annotators with no finished document, left out unless --with unfinished=true", user)
    if _CURATED in by_user:
        notes.add("the curated version is no annotator's work, and is left out")
    return annotators


def _by_user(files: list[File]) -> tuple[dict[str, dict[str, File]], set[str]]:
    """Each user's file for each document, and the folders of the projects that they lie in."""
    by_user: dict[str, dict[str, File]] = defaultdict(dict)
    roots = set()
    for file in files:
        if place := _place(file):
            roots.add(place["root"])
            if by_user[_user(file, place)].setdefault(place["document"], file) != file:
                hint = "Name one project, with one file for each document and annotator."
                raise CorpusError(f"is a second file for {place['document']}", path=file.path, hint=hint)
    return by_user, roots


def is_project_document(file: File) -> bool:
    """Whether `work_of` has named the file for a document."""
    return _place(file) is not None and PurePosixPath(file.name).name != file.path.name


def _named_for(document: str, file: File) -> File:
    return replace(file, name=PurePosixPath(document).stem + file.name.removeprefix(file.stem))


def _place(file: File) -> re.Match[str] | None:
    return _WORK.match(file.path.absolute().as_posix())


def _user(file: File, place: re.Match[str]) -> str:
    """A zip may have a random name. The file in it is named for the annotator, or else for the document."""
    inner = PurePosixPath(file.stem).name
    return place["zip"] if place["zip"] and inner in (place["document"], Path(place["document"]).stem) else inner


def _chosen(annotator: str | None, present: list[str], path: Path, notes: Notes, predictions: bool) -> str:
    users = [user for user in present if user != _UNANNOTATED]
    if annotator is None:
        if not users:
            hint = f"If the uploads came with the annotations to read, give --with annotator={_UNANNOTATED}."
            raise CorpusError("holds no annotator's work, only the documents as uploaded", path=path, hint=hint)
        # As predictions, a guess could score the gold against itself.
        if len(users) > 1 and (predictions or _CURATED not in users):
            hint = f"Name one, as in {'--pred-with' if predictions else '--gold-with'} annotator={users[-1]}."
            raise CorpusError(f"holds the work of several annotators: {', '.join(users)}", path=path, hint=hint)
        annotator = _CURATED if _CURATED in users else users[0]
    elif annotator not in present:
        raise CorpusError(f"has no annotator '{annotator}'", path=path, hint=suggest(annotator, users))
    if users != [annotator] and users:
        notes.add(f"of the annotators {', '.join(users)}, only {annotator} is read")
    return annotator


def _unfinished(root: Path, annotator: str) -> set[str]:
    """The documents that the project's manifest lists as not yet finished by this annotator."""
    names: set[str] = set()
    for file in files_beside(root / "annotation", ".json"):
        if not _MANIFEST.match(file.name):
            continue
        try:
            with file.open_text() as stream:
                project = json.load(stream)
            if annotator == _CURATED:
                entries, finished = project.get("source_documents", []), "CURATION_FINISHED"
            else:
                entries = [entry for entry in project.get("annotation_documents", []) if entry["user"] == annotator]
                finished = "FINISHED"
            names.update(entry["name"] for entry in entries if entry.get("state", finished) != finished)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            problem = f"does not say which documents are finished: {error!r}"
            raise CorpusError(problem, path=file.path, hint="Export the project again.") from None
    return names
