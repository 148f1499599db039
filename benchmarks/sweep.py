"""What the sweep of a config costs with its taggers cached, beside the plain path.

    SPANBENCH_DATA=... python benchmarks/sweep.py [CONFIG] [--sample 30] [--repeats 3] [--larger]

Each figure is of whole `spanbench run` processes in which every tagger was cached. Spot checks start some taggers
all the same, which costs both paths alike. So the config is timed as it is, and with `spot_check: false`.
The plain path runs once, on a sample of evenly spaced documents, where its rows must equal the fast path's. What it
takes there beyond the fast path is scaled to the corpus.
"""

import argparse
import copy
import json
import os
import platform
import sys
import tempfile
from pathlib import Path

import yaml
from timing import SPANBENCH, Timing, medians, print_targets, print_timings

import spanbench

TARGET = 200


def measure(config: str | Path, out: Path, repeats: int) -> Timing:
    """Its output is the sweep's rows. A run in which something had to be tagged does not count."""
    command = {"run": [*SPANBENCH, "run", config, "--out", out]}
    timing = medians(command, 1)["run"]
    if repeats > 1 or tagged(out):
        timing = medians(command, repeats)["run"]
    if names := tagged(out):
        sys.exit(f"Not cached, even after a first run: {', '.join(names)}.")
    return timing._replace(output=(out / "sweep.tsv").read_text("utf-8"))


def tagged(out: Path) -> list[str]:
    engines = json.loads((out / "manifest.json").read_text("utf-8"))["tagging"]["engines"]
    return [name for name, counts in engines.items() if counts["tagged"]]


def variant(base: dict, folder: Path, *, fast: bool = True, taggers: int = 0, **resized: int) -> Path:
    """The config without spot checks, and perhaps with more taggers or another number of documents."""
    config = copy.deepcopy(base)
    for engine in config["engines"].values():
        engine["spot_check"] = False
    if taggers or resized:
        config["plugins"] = [*config.get("plugins", []), str(Path(__file__).resolve().with_name("sweep_plugin.py"))]
    (sweep,) = config["sweeps"].values()
    sweep["fast"] = fast
    if resized:
        source = folder / "corpus.yaml"
        source.write_text(yaml.safe_dump({"corpora": base["corpora"], "engines": {"rules": {"use": "rules"}}}))
        config["corpora"] = {
            name: {"use": "resized", "with": {"config": str(source), **resized}} for name in base["corpora"]
        }
    for number in range(taggers - len(sweep["taggers"]) if taggers else 0):
        name = f"distorted-{number}"
        config["engines"][name] = {"use": "distorted", "in": [sweep["taggers"][number]], "with": {"seed": number}}
        sweep["taggers"].append(name)
        sweep.pop("sizes", None)
    path = folder / "variant.yaml"
    path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("config", nargs="?", default="gene-normalization")
    parser.add_argument("--sample", type=int, default=30, help="about how many documents the plain path gets")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--larger", action="store_true", help="also with each document ten times, and with distorted copies of taggers"
    )
    arguments = parser.parse_args()
    plan = spanbench.plan(arguments.config)
    if len(plan.corpora) != 1 or len(plan.sweeps) != 1:
        sys.exit("The config must have one corpus and one sweep.")
    (documents,), repeats = plan.corpora.values(), arguments.repeats
    step = max(1, -(-documents // arguments.sample))
    sampled = len(range(0, documents, step))
    with tempfile.TemporaryDirectory(prefix="spanbench-") as name:
        folder, out = Path(name), Path(name, "run")
        checked = measure(arguments.config, out, 1)
        base = yaml.safe_load((out / "config.yaml").read_text("utf-8"))
        whole = measure(variant(base, folder), out, repeats)
        fast = measure(variant(base, folder, step=step), out, repeats)
        plain = measure(variant(base, folder, step=step, fast=False), out, 1)
        if plain.output != fast.output or whole.output != checked.output:
            sys.exit("The runs give different rows.")
        more_seconds, more_cpu = ((plain[at] - fast[at]) * documents / sampled for at in (0, 1))
        scaled = plain._replace(seconds=whole.seconds + more_seconds, cpu_seconds=whole.cpu_seconds + more_cpu)
        timings = {
            "Fast path": whole,
            f"Plain path, extrapolated from {sampled} documents": scaled,
            "Fast path, with spot checks": checked,
        }
        if arguments.larger:
            timings["Ten times the documents"] = measure(variant(base, folder, times=10), out, repeats)
            timings["Twelve taggers"] = measure(variant(base, folder, taggers=12), out, repeats)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"{len(whole.output.splitlines()) - 1:,} rows on {documents:,} documents")
    print_timings(timings)
    print_targets(
        (f"CPU time of the plain path over the fast one{how}", 1 + more_cpu / timing.cpu_seconds, "at least", TARGET)
        for how, timing in (("", whole), (", with spot checks", checked))
    )


if __name__ == "__main__":
    main()
