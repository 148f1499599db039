"""What a report holds under --no-texts. It is chosen by name, so that whatever is added elsewhere stays out."""

from typing import Any

from spanbench.framework.results import Results

Json = dict[str, Any]

# The sections that hold only numbers, labels and the names of components.
_SECTIONS = ("ranks", "terms", "diagnostics", "sweeps", "costs", "thresholds", "curves", "groups", "ranking")
_MANIFEST_KEYS = ("schema", "tool", "config", "created", "platform", "versions", "components", "inputs", "seeds")
_LAYER_COUNTS = ("cached", "tagged", "unanswered")


def bare_results(results: Results) -> Results:
    """Any note may quote a document, and so may a plugin's section, but for the tables that say otherwise."""
    notes = []
    if results.notes:
        notes.append(f"notes that this page leaves out, since they may quote the texts: {len(results.notes)}")
    sections = {key: value if key in _SECTIONS else None for key, value in results.sections.items()}
    tables = {key: [table for table in listed if not table.quotes_corpus] for key, listed in results.tables.items()}
    return Results(
        scores=results.scores, comparisons=results.comparisons, sections=sections, tables=tables, notes=notes
    )


def bare_manifest(manifest: Json) -> Json:
    """An engine's errors, and what it printed, may hold whole documents."""
    bare = {key: manifest[key] for key in _MANIFEST_KEYS if key in manifest} | {"texts": False}
    if "tagging" in manifest:
        engines = manifest["tagging"].get("engines", {}).items()
        counts: Json = {name: {key: engine[key] for key in _LAYER_COUNTS} | {"errors": []} for name, engine in engines}
        costs = {key: value for key, value in manifest["tagging"].items() if key in ("spent", "times")}
        bare["tagging"] = {"engines": counts, "remarks": [], **costs}
    return bare


def without_quotes(stored: Any, numbers: dict[str, str]) -> Any:
    """Stored cases with no invented strings, and with numbers for identifiers and for the values of attributes."""
    if isinstance(stored, dict) and "ids" in stored:
        values = stored["attributes"].items()
        attributes = {name: value if value == "true" else _numbered(value, numbers) for name, value in values}
        return {"ids": [_numbered(id, numbers) for id in stored["ids"]], "attributes": attributes}
    if isinstance(stored, dict):
        concepts = {
            key: _numbered(stored[key], numbers) for key in ("head", "tail") if isinstance(stored.get(key), str)
        }
        return {key: without_quotes(value, numbers) for key, value in stored.items()} | concepts
    if not isinstance(stored, list | tuple):
        return stored
    # An invented string is stored as [begin, end, label, null, text].
    if len(stored) == 5 and stored[3] is None:
        return [*stored[:4], ""]
    return [without_quotes(item, numbers) for item in stored]


def _numbered(text: str, numbers: dict[str, str]) -> str:
    return numbers.setdefault(text, f"#{len(numbers) + 1}")


def bare_document(line: Json, views: list[Json]) -> Json:
    """A stored document. Its identifiers are numbered, since they often spell a name."""
    numbers: dict[str, str] = {}

    def numbered(identifiers: list[str]) -> list[str]:
        return [_numbered(identifier, numbers) for identifier in identifiers]

    contents = [
        {"gold": numbered(content["gold"]), "systems": list(map(numbered, content["systems"]))}
        if view["kind"] == "identifiers"
        else without_quotes(content, numbers)
        for view, content in zip(views, line["views"], strict=True)
    ]
    return {key: line[key] for key in ("id", "unanswered") if key in line} | {"text": None, "views": contents}
