"""Describes the public surface, and stores a release's examples once: python snapshot.py VERSION"""

import dis
import importlib
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
import typing
from pathlib import Path

import click

import spanbench
from spanbench.cli import cli

MODULES = ["", ".seqeval", ".seqeval.metrics", ".seqeval.scheme", ".terms", ".testing", ".toolkit"]
# Run in `inputs`. Each writes the JSON file of its name, or else prints it.
COMMANDS = {
    "score": "score gold.pubtator a.jsonl --match strict,sloppy --json",
    "compare": "compare gold.pubtator a.jsonl b.jsonl --match strict --json",
    "diagnostics": "score gold.pubtator a.jsonl --match strict --diagnostics --json",
    "sweep": "sweep gold.pubtator a.jsonl b.jsonl --folds 2 --out sweep --json",
    "inspect": "inspect gold.pubtator --json",
    "convert": "convert gold.pubtator gold.jsonl --to jsonl --json",
    "terms": "terms terms.txt ranked.csv --ks 1,2 --json",
    "table": "score gold.pubtator a.jsonl --match strict --table json",
    "errors": "score gold.pubtator a.jsonl --errors errors.json",
    "relations": "score linked.jsonl linked-a.jsonl --level relation --match strict --json",
    "attributes": "score linked.jsonl linked-a.jsonl --attribute negated --match strict --json",
    "inspect-linked": "inspect linked.jsonl --json",
    "characters": "score gold.pubtator a.jsonl --level character --json",
    "measures": "score gold.pubtator a.jsonl --match partial,iou:threshold=0.5 --measure fbeta:beta=2 --json",
    "slices": "score linked.jsonl linked-a.jsonl --match strict --by source --json",
    "curves": "score linked.jsonl linked-a.jsonl --match strict --at-precision 0.9 --json",
    "ranking": "compare gold.pubtator a.jsonl b.jsonl c.jsonl --match strict --measure fbeta:beta=2 --json",
    "groups": "compare gold.pubtator a.jsonl b.jsonl c.jsonl d.jsonl --match left --group x=[ab] --group y=[cd] --json",
    "suspects": "compare gold.pubtator a.jsonl c.jsonl d.jsonl --match strict --suspects suspects.json",
    "agreement": "agree gold.pubtator a.jsonl b.jsonl --json",
    "validate": "validate gold.pubtator a.jsonl --labels Gene,Disease --json",
    "diff": "diff sweep sweep --json",
}
# The formats in which `linked.jsonl`, with its relations and attributes, is stored, and the name of each export.
EXPORTS = {"xmi": "xmi", "cas-json": "cas-json", "jsonl": "linked.jsonl"}
# These have no underscore because the framework's own modules use them. They are not promised.
INTERNAL = {
    "Column": "cell heading",
    "Comparison": "is_clear",
    "Consumer": "needs_origins",
    "ConsumerStep": "inner_consumers inner_steps",
    "Context": "gold_links_concepts inputs registry",
    "Document": "add_layer copy external foreign has_layer layer origin own_tokens release_cas view",
    "File": "first_line is_plain part pinned pinned_size refusal zip_members",
    "Layer": "cost external foreign gaps is_unanswered_in notes unanswered",
    "Probe": "heads suffixes",
    "Reader": "only_predictions wins_over",
    "Record": "agreeing broken_relations details external fingerprint link passages sparse stated text_lines tokens",
    "Relation": "with_mentions",
    "Results": "document_counts tables times",
    "Scheme": "prefixes rules",
    "SpanbenchError": "at",
    "Step": "check labels model_folders noted_as on_error read_layers sources spot_check timeout training",
    "Table": "check holds_figures shown_columns",
    "TagDecoder": "decode_tagged merge",
    "TrainingTexts": "hashes",
    "TypeChoice": "check guess_label whole_names",
}
# Users get these from spanbench, and do not construct them.
RECEIVED = {"Comparison", "Context", "Evaluation", "File", "Matches", "Results", "Score", "TieWarning", "Unit"}


def surface():
    """For each thing that is public, what is promised about each of its parts."""
    return dict([*_python(), *_commands("spanbench", cli), *_components()])


def _python():
    for module in (importlib.import_module(f"spanbench{name}") for name in MODULES):
        yield f"module {module.__name__}", dict.fromkeys(module.__all__, "name")
        for name in module.__all__:
            value, place = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isfunction(value):
                yield f"function {place}", _parameters(value)
                returned = value.__annotations__.get("return")
                if inspect.isclass(returned) and _is_ours(returned) and returned.__name__ not in module.__all__:
                    yield f"result of {place}", dict.fromkeys(_members(returned), "member")
            elif inspect.isclass(value):
                yield from _class(place, value)


def _class(place, kind):
    bases = [base.__name__ for base in kind.__mro__[1:] if base.__name__ in spanbench.__all__]
    yield f"class {place}", dict.fromkeys(_members(kind), "member") | dict.fromkeys(bases, "base")
    if kind.__name__ not in RECEIVED:
        internal = _internal(kind)
        yield f"constructor {place}", {name: rule for name, rule in _parameters(kind).items() if name not in internal}
    for name in _members(kind):
        if inspect.isfunction(method := getattr(kind, name, None)) or inspect.ismethod(method):
            yield f"method {place}.{name}", _parameters(method)


def _is_ours(kind):
    return kind.__module__.startswith("spanbench")


def _internal(kind):
    return {name for base in kind.__mro__ for name in INTERNAL.get(base.__name__, "").split()}


def _members(kind):
    names = set()
    for base in filter(_is_ours, kind.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
        if inspect.isfunction(init := vars(base).get("__init__")):
            names |= {each.argval for each in dis.get_instructions(init) if each.opname == "STORE_ATTR"}
    return sorted(name for name in names - _internal(kind) if not name.startswith("_"))


def _parameters(function):
    found = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            unpacked = typing.get_args(parameter.annotation)
            found |= dict.fromkeys(unpacked[0].__annotations__ if unpacked else ["**"], "optional keyword")
        elif parameter.kind is parameter.VAR_POSITIONAL:
            found["*"] = f"any number, from position {position}"
        else:
            default = getattr(parameter.default, "__name__", None) or repr(parameter.default)
            need = "required" if parameter.default is parameter.empty else f"default {default}"
            found[parameter.name] = need + (
                "" if parameter.kind is parameter.KEYWORD_ONLY else f", position {position}"
            )
    return found


def _commands(place, command):
    found = {}
    for position, parameter in enumerate(p for p in command.params if isinstance(p, click.Argument)):
        need = "required" if parameter.required else "optional"
        found[f"argument {position + 1}"] = need + (", repeatable" if parameter.nargs < 0 else "")
        found |= {f"argument {position + 1}={value}": "choice" for value in getattr(parameter.type, "choices", ())}
    for option in (p for p in command.params if isinstance(p, click.Option)):
        default = option.to_info_dict()["default"]
        words = (
            ["required"] * option.required + ["flag" if option.is_flag else "value"] + ["repeatable"] * option.multiple
        )
        words += [f"default {default}"] if default and isinstance(default, str | int | float) else []
        found |= dict.fromkeys([*option.opts, *option.secondary_opts], ", ".join(words))
        found |= {f"{option.opts[-1]}={value}": "choice" for value in getattr(option.type, "choices", ())}
    yield f"command {place}", found
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(f"{place} {name}", command.get_command(context, name))


def _components():
    catalog = spanbench.components()
    yield "shipped configs", dict.fromkeys(catalog.configs, "name")
    for component in catalog.components:
        if component.plugin == "spanbench":
            found = {}
            for parameter in component.parameters:
                found[parameter.name] = "required" if parameter.default is None else f"default {parameter.default}"
                if parameter.type.startswith("one of "):
                    values = parameter.type.removeprefix("one of ").split(", ")
                    found |= {f"{parameter.name}={value}": "choice" for value in values}
            yield f"{component.kind} {component.name}", found


def store(release):
    if (release / "surface.json").exists():
        sys.exit(f"{release.name} is stored already, and is never made again")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = shutil.copytree(release / "inputs", Path(scratch, "inputs")).resolve()
        # Paths under the data folder stay relative in a run folder.
        environment = os.environ | {"SPANBENCH_DATA": str(inputs), "SPANBENCH_CACHE": f"{scratch}/cache"}

        def call(line, *more):
            command = [sys.executable, "-m", "spanbench", *line.split(), *more]
            return subprocess.run(command, cwd=inputs, env=environment, check=True, stdout=subprocess.PIPE).stdout

        (release / "json").mkdir()
        for name, line in COMMANDS.items():
            printed, written = call(line), inputs / f"{name}.json"
            (release / "json" / written.name).write_bytes(written.read_bytes() if written.exists() else printed)
        call("convert gold.pubtator --to xmi", release / "xmi")
        for format, name in EXPORTS.items():
            call(f"convert linked.jsonl --to {format}", release / "exports" / name)
        call("train gold.pubtator --runs 1 --out", release / "model.crf")
        call("run --out", release / "run", shutil.move(inputs / "config.yaml", scratch))
    # A run records where it was written, which is no part of what is kept.
    manifest = release / "run/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"folder": "/run"}, indent=1) + "\n", "utf-8")
    for name, content in ("commands.json", COMMANDS), ("surface.json", surface()):
        (release / name).write_text(json.dumps(content, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    store(Path(__file__).resolve().with_name(sys.argv[1]))
