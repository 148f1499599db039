"""Help whose options are grouped by purpose."""

import click

# An option that is not named here comes under the last heading.
_GROUPS = {
    "What counts as right": "match pairing level attribute undirected alternatives ignore-id-prefix min-score",
    "Labels": "map only ignore-labels",
    "Combinations": "combiners thresholds sizes folds limit rank-by fast",
    "Further results": "per-label measure by diagnostics seen-in seen-format seen-with curve at-precision",
    "Intervals and tests": "intervals test group resamples seed",
    "Output": "verbose json table out report figures no-texts errors suspects",
    "Pass or fail": "gate fail-under baseline max-drop",
    "Reading the files": "format gold-format pred-format with gold-with pred-with encoding",
    "Files that do not fit": "trust-offsets align skip-unknown-documents",
    "Large corpora": "jobs scheduler",
    "Other options": "plugin help",
}


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        helps = {
            max(option.opts, key=len).lstrip("-"): record
            for option in self.get_params(ctx)
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
        }
        groups = {
            title: [helps.pop(name) for name in names.split() if name in helps] for title, names in _GROUPS.items()
        }
        groups["Other options"][:0] = helps.values()
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
