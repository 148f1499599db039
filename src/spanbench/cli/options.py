"""Options that several commands share. Their names are those of the API's keyword arguments."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for value in values:
        key, _, rest = (part.strip() for part in value.partition("="))
        if not key or not rest:
            raise click.BadParameter(f"'{value}' is not of the form {option.metavar}")
        if pairs.setdefault(key, rest) != rest:
            raise click.BadParameter(f"'{key}' is given both '{pairs[key]}' and '{rest}'")
    return pairs


def _joined(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


def _parameters(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, Any]:
    if not values:
        return {}
    from spanbench.framework.config.yaml_parsing import parse_yaml

    # Marks such as @@{text}## are no YAML, and would need a second pair of quotes.
    return {
        key: value if key == "marks" and value[0] not in "'\"" else parse_yaml(value)
        for key, value in _pairs(context, option, values).items()
    }


def _reader_parameters(flag: str, name: str, whose: str) -> Callable[[F], F]:
    help = f"A parameter of {whose} reader; `spanbench list` shows them. Repeatable."
    return click.option(flag, name, multiple=True, metavar="KEY=VALUE", callback=_parameters, help=help)


def combined(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


plugin_option = click.option(
    "--plugin", "plugins", multiple=True, type=PATH, metavar="FILE.py", help="A file of components. Repeatable."
)
# Eager, so that it is known when --table is checked.
json_option = click.option("--json", "as_json", is_flag=True, is_eager=True, help="Print JSON.")
verbose_option = click.option("--verbose", "-v", is_flag=True, help="Show every table, and every note in full.")


def _one_output(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value and context.params.get("as_json"):
        raise click.UsageError("--table and --json both go to stdout; choose one")
    return value


table_option = click.option(
    "--table",
    type=click.Choice(["markdown", "latex", "csv", "json"], case_sensitive=False),
    callback=_one_output,
    help="Print the results as a table in this format.",
)
texts_option = click.option(
    "--no-texts", "texts", flag_value=False, default=True, help="Keep the documents' texts out of the report."
)
per_label_option = click.option(
    "--per-label", is_flag=True, help="Show a row for each label too. JSON always has them."
)
run_folder_option = click.option(
    "--out", type=PATH, metavar="DIR", help="The run folder. Default: a new one under runs/."
)
skip_unknown_option = click.option(
    "--skip-unknown-documents", is_flag=True, help="Leave out predicted documents that the gold lacks."
)
figures_option = click.option("--figures", is_flag=True, help="Also write the figures as SVG and PNG files.")
report_options = combined(
    click.option("--report", type=PATH, metavar="FILE", help="Write the HTML report, with intervals."), texts_option
)
encoding_option = click.option("--encoding", default="utf-8", metavar="NAME", help="Default: UTF-8.")
group_option = click.option(
    "--group",
    multiple=True,
    metavar="NAME=PATTERN",
    callback=_pairs,
    help="The systems whose names fit the glob are runs of one model. Repeatable.",
)
resampling_options = combined(
    click.option("--resamples", type=int, default=10_000, metavar="N", help="For intervals and tests. Default: 10000."),
    click.option("--seed", type=int, default=0, metavar="N", help="Of the resampling. Default: 0."),
)
# The further keys of spanbench.api.scoring.AnalysisOptions.
analysis_options = combined(
    click.option(
        "--by", multiple=True, metavar="KEY", help="Also score each value of this key of the gold's metadata."
    ),
    click.option("--diagnostics", is_flag=True, help="Add scores by kind of mention, under --match or else strict."),
    click.option("--seen-in", type=PATH, metavar="TRAIN", help="Diagnostics, also by seen or unseen in this corpus."),
    click.option("--seen-format", metavar="NAME", help="The format of TRAIN. Left out, it is recognised."),
    _reader_parameters("--seen-with", "seen_options", "TRAIN's"),
    click.option("--curve", is_flag=True, help="Add the precision-recall curve, and the threshold with the best F1."),
    click.option(
        "--at-precision", type=float, metavar="P", multiple=True, help="--curve, with the best recall at P. Repeatable."
    ),
    report_options,
    click.option(
        "--errors", type=PATH, metavar="FILE", help="Write each mention's class and context: .tsv, .csv or .jsonl."
    ),
    click.option(
        "--suspects", type=PATH, metavar="FILE", help="Write where most systems agree against the gold, surest first."
    ),
    resampling_options,
    click.option(
        "--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Processes that read and score. Default: 1."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Read and score on this Dask cluster."),
)

# The keys of spanbench.api.reading.ReadOptions.
read_options = combined(
    click.option("--format", metavar="NAME", help="The format of the files. Left out, it is recognised."),
    _reader_parameters("--with", "options", "the"),
    encoding_option,
    click.option("--trust-offsets", is_flag=True, help="Use the offsets, however many mention texts disagree."),
    click.option("--map", multiple=True, metavar="FROM=TO", callback=_pairs, help="Rename a label. Repeatable."),
    click.option("--only", multiple=True, metavar="LABEL", help="Keep this label, after the maps. Repeatable."),
    click.option("--ignore-labels", is_flag=True, help="Treat all labels as one, after the filter."),
    plugin_option,
)

side_options = combined(
    _reader_parameters("--gold-with", "gold_options", "the gold's"),
    _reader_parameters("--pred-with", "pred_options", "the predictions'"),
)

# What is compared.
unit_options = combined(
    click.option(
        "--level",
        type=click.Choice(["mention", "concept", "document", "character", "token", "relation"], case_sensitive=False),
        help="Spans; spans with their identifiers; identifiers per document; covered characters or tokens; relations.",
    ),
    click.option(
        "--attribute", metavar="NAME", multiple=True, help="Mentions must also agree in this attribute. Repeatable."
    ),
    click.option("--undirected", is_flag=True, help="The order of a relation's arguments does not count."),
    click.option("--ignore-id-prefix", is_flag=True, help="Take NCBIGene:3577 and 3577 for the same identifier."),
)

# The keys of spanbench.api.stored_predictions.ScoreOptions.
score_options = combined(
    click.option(
        "--match",
        metavar="A,B",
        multiple=True,
        callback=_joined,
        help="Matchers. Default: strict,sloppy,left,right,either. Parameters follow a colon: iou:threshold=0.7.",
    ),
    click.option(
        "--measure", metavar="NAME", multiple=True, help="A further measure, such as fbeta:beta=2. Repeatable."
    ),
    click.option(
        "--pairing",
        type=click.Choice(["one-to-one", "any"], case_sensitive=False),
        default="one-to-one",
        help="A maximum matching (the default), or any match, as the original framework counts.",
    ),
    unit_options,
    click.option("--min-score", type=float, metavar="X", help="Leave out predictions whose score is lower."),
    click.option("--alternatives", type=PATH, metavar="FILE", help="BioCreative's alternative boundaries."),
    skip_unknown_option,
    click.option("--align", is_flag=True, help="Where a predicted text differs, place its mentions on the gold's."),
    click.option("--gold-format", metavar="NAME", help="The format of GOLD alone."),
    click.option("--pred-format", metavar="NAME", help="The format of the predictions alone."),
    side_options,
    read_options,
)
