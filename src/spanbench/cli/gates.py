"""The options that turn a score into a pass or a failure."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import spanbench
from spanbench.cli.options import PATH, combined
from spanbench.framework.display import printable

if TYPE_CHECKING:
    from spanbench.framework.results import Results

_RATIO = click.FloatRange(0, 1)
_OPTIONS = combined(
    click.option(
        "--gate",
        "gates",
        multiple=True,
        metavar="'VALUE[@LABEL]>=X'",
        help="Exit with 1 unless this holds; also <=. VALUE is precision, recall, f1 or a measure's. Repeatable.",
    ),
    click.option(
        "--fail-under", type=_RATIO, metavar="F", help="Exit with 1 if any total's F1 is under F, as in 0.85."
    ),
    click.option(
        "--baseline", type=PATH, metavar="RUN", help="Exit with 1 if any F1 fell since this run or JSON file."
    ),
    click.option("--max-drop", type=_RATIO, metavar="F", help="The fall that --baseline allows. Default: 0."),
)


def gated(command: "Callable[..., Results]") -> Callable[..., None]:
    """Give a command that returns its results the gate options, and exit with 1 if a gate fails."""

    @wraps(command)
    def with_gates(
        gates: tuple[str, ...], fail_under: float | None, baseline: Path | None, max_drop: float | None, **options: Any
    ) -> None:
        from spanbench.api.gates import parse_gate
        from spanbench.framework.input.files import files_in
        from spanbench.framework.storage.outputs import check_outputs
        from spanbench.framework.storage.stored_results import load_results

        if max_drop is not None and baseline is None:
            raise click.UsageError("--max-drop needs --baseline")
        # Read first, so that a slip shows before the work.
        for gate in gates:
            parse_gate(gate)
        stored = load_results(baseline) if baseline else None
        if baseline:
            outputs = map(options.get, ("out", "errors", "suspects", "report"))
            check_outputs(outputs, [file.path for file in files_in(baseline)])
        results = command(**options)
        failures = spanbench.check_gates(
            results,
            fail_under=fail_under,
            baseline=stored,
            max_drop=max_drop or 0,
            gates=gates,
            per_label=options.get("per_label", False),
        )
        for failure in failures:
            click.echo(f"gate failed: {printable(failure)}", err=True)
        if failures:
            click.get_current_context().exit(1)

    decorated: Callable[..., None] = _OPTIONS(with_gates)
    return decorated
