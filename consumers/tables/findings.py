"""What the results say, in words: who is best, whether that is clear, where each system loses, and what undoes that.

A finding holds numbers and the names of corpora and components, and never a word or label of the corpus.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

from spanbench.consumers.analysis.classes import CLASS_NAMES
from spanbench.consumers.scoring.groups import GROUPS, as_total
from spanbench.consumers.scoring.ranking import RANKING
from spanbench.consumers.tables.warnings import warnings_of
from spanbench.framework.display import beside, listed
from spanbench.framework.results import Comparison, Results
from spanbench.framework.tables import Row, by_place


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Of one corpus and consumer, under its first matcher."""

    corpus: str
    consumer: str
    matcher: str
    # Whole sentences.
    verdict: str
    # Sentences that weaken or undo the verdict, and so belong beside it.
    warnings: list[str]
    # The most frequent error of each system, best system first, as in "missed (591)". It needs a test or an analysis.
    losses: dict[str, str]


def findings_of(results: Results) -> list[Finding]:
    """Give it the whole results, even for a report without texts: it counts what that leaves out."""
    found = []
    for scores in by_place(map(vars, results.scores)):
        # A plugin's consumer may score labels alone.
        if (head := next((score for score in scores if score["label"] is None), None)) is None:
            continue
        corpus, consumer, matcher = head["corpus"], head["consumer"], head["matcher"]
        totals = ranked_totals(results, scores)
        tests = [pair for pair in results.comparisons if (pair.corpus, pair.consumer) == (corpus, consumer)]
        pairs = [pair for pair in tests if pair.matcher == matcher]
        oracles = {score["system"] for score in scores if score["oracle"]}
        real = [total for total in totals if total["system"] not in oracles] or totals
        first = [total for total in real if total["matcher"] == matcher]
        sentences = [*_verdict(first, pairs, _counting(head)), *_other_leaders(real, matcher)]
        sentences += _other_verdicts(real, tests, matcher)
        counted = [total for total in totals if total["matcher"] == matcher and "fp" in total]
        # With neither, a page would name a coarser error for a system than `compare` does.
        named = pairs or any(_error_classes(results, total) for total in counted)
        losses = {total["system"]: _loss(results, total) for total in counted if named}
        found.append(
            Finding(
                corpus=corpus,
                consumer=consumer,
                matcher=matcher,
                verdict=" ".join(sentences),
                warnings=warnings_of(results, [score for score in scores if score["matcher"] == matcher]),
                losses=losses,
            )
        )
    return found


def ranked_totals(results: Results, scores: Sequence[Row]) -> list[Row]:
    """The totals among one place's scores, highest F1 first, with any tiers. Groups stand for their runs."""

    def here(key: str) -> list[Row]:
        place = scores[0]["corpus"], scores[0]["consumer"]
        return [row for row in results.sections.get(key) or () if (row["corpus"], row["consumer"]) == place]

    groups: list[Row] = [as_total(group) for group in here(GROUPS)]
    totals = groups or [score for score in scores if score["label"] is None]
    ranking = {(row["system"], row["matcher"]): row for row in here(RANKING)}
    joined: list[Row] = [{**total, **ranking.get((total["system"], total["matcher"]), {})} for total in totals]
    return sorted(joined, key=lambda total: -total["f1"])


def _counting(score: Row) -> str:
    level, matcher = str(score["level"]), str(score["matcher"])
    at_level = f"at {level} level"
    if matcher in (level, "document"):
        return at_level
    return f"under {matcher} matching" + f" {at_level}" * (level != "mention")


def _verdict(totals: Sequence[Row], pairs: Sequence[Comparison], counting: str) -> Iterator[str]:
    best, *others = totals
    name, f1 = best["system"], "mean F1" if "runs" in best else "F1"
    tied = [total["system"] for total in others if total["f1"] == best["f1"]]
    if not others:
        ratios = f"precision {best['precision']:.4f} and recall {best['recall']:.4f}"
        yield f"{name} has {f1} {best['f1']:.4f} {counting}, with {ratios}."
        return
    if len(tied) == len(others):
        yield f"{listed([name, *tied])} have the same {f1} {counting}, {best['f1']:.4f}."
        return
    second = others[len(tied)]
    value, next_value = beside(best["f1"], second["f1"]), beside(second["f1"], best["f1"])
    highest = f"{listed([name, *tied])} {'share' if tied else 'has'} the highest {f1} {counting}, {value}"
    tests = {pair.b if pair.a == name else pair.a: pair for pair in pairs if name in (pair.a, pair.b)}
    if any(total["system"] not in tests for total in others):
        yield f"{highest}; {second['system']} is next, with {next_value}."
        yield "No test was run, so the difference may be chance."
    elif tied:
        # Equal totals can differ in their tests against the rest.
        yield f"{highest}, so no system is clearly best."
    elif close := [total["system"] for total in others if not tests[total["system"]].is_clear]:
        test = f" ({_test(tests[close[0]])})" * (len(close) == 1)
        yield f"{highest}, but shows no clear difference from {listed(close)}{test}."
        if behind := [total["system"] for total in others if total["system"] not in close]:
            yield f"It is clearly ahead of {behind[0] if len(behind) == 1 else f'the other {len(behind)}'}."
    else:
        rivals = "every other system; the next is " * (len(others) > 1) + second["system"]
        yield f"{highest}, and is clearly ahead of {rivals} ({_test(tests[second['system']])})."


def _test(pair: Comparison) -> str:
    # With too few digits, a p just under the limit would read as the limit.
    digits = next((n for n in range(2, 12) if (float(f"{pair.p_value:.{n}g}") < 0.05) == pair.is_clear), 12)
    p = f"= {pair.p_value:.{digits}g}"
    if pair.p_is_bound:
        # Rounded down, a bound would claim too much.
        p = f"≤ {float(Context(digits, ROUND_CEILING).create_decimal(f'{pair.p_value:.12g}')):.{digits}g}"
    lead = beside(abs(pair.delta_f1), 0)
    if pair.ci_low is not None and pair.ci_high is not None:
        low, high = (pair.ci_low, pair.ci_high) if pair.delta_f1 > 0 else (0 - pair.ci_high, 0 - pair.ci_low)
        lead += f", 95% interval {low:.4f} to {high:.4f}"
    return f"a lead of {lead}, p {p}"


def _other_leaders(totals: Sequence[Row], first_matcher: str) -> Iterator[str]:
    """The matchers under which a leader of the first is overtaken, by any margin."""
    leaders: dict[str, list[Row]] = {}
    for total in totals:
        ahead = leaders.setdefault(total["matcher"], [])
        if not ahead or ahead[0]["f1"] == total["f1"]:
            ahead.append(total)
    names = {matcher: tuple(total["system"] for total in ahead) for matcher, ahead in leaders.items()}
    changed: dict[tuple[str, ...], list[str]] = {}
    for matcher in sorted(names):
        if not set(names[first_matcher]) <= set(names[matcher]):
            changed.setdefault(names[matcher], []).append(matcher)
    if changed:
        cases = (f"{listed(systems)} under {listed(matchers)}" for systems, matchers in changed.items())
        yield f"The lead depends on the matcher: F1 is highest for {', and for '.join(cases)}."


def _other_verdicts(totals: Sequence[Row], tests: Sequence[Comparison], first_matcher: str) -> Iterator[str]:
    """The matchers whose tests give another answer to which system, if any, is clearly ahead of all the rest."""
    winners = {}
    for matcher in dict.fromkeys(pair.matcher for pair in tests):
        best, *others = (total["system"] for total in totals if total["matcher"] == matcher)
        clear = [{pair.a, pair.b} for pair in tests if pair.matcher == matcher and pair.is_clear]
        winners[matcher] = best if all({best, other} in clear for other in others) else "no system"
    changed: dict[str, list[str]] = {}
    for matcher, winner in winners.items():
        if winner != winners.get(first_matcher, winner):
            changed.setdefault(winner, []).append(matcher)
    if changed:
        cases = (f"{listed(matchers)}, {winner} is clearly best" for winner, matchers in changed.items())
        yield f"Under {'; under '.join(cases)}."


def _loss(results: Results, total: Row) -> str:
    counts = _error_classes(results, total) or {"false positives": total["fp"], "false negatives": total["fn"]}
    most = max(counts.values())
    if not most:
        return "none"
    kinds = [kind for kind, count in counts.items() if count == most]
    count = f"{most:,.2f}".rstrip("0").rstrip(".")
    return f"{listed(kinds)} ({count}{' each' * (len(kinds) > 1)})"


def _error_classes(results: Results, total: Row) -> dict[str, int]:
    """Only from an analysis that adds up to this total, since another may have counted by other rules."""
    for row in results.sections.get("errors") or ():
        # Release 0.1 analysed mentions alone, and stored no level.
        if all(({"level": "mention"} | row)[key] == total[key] for key in ("corpus", "system", "level")):
            classes = row["classes"]
            sums = [
                classes["correct"]["gold"],
                *(sum(n[side] for n in classes.values()) for side in ("gold", "predicted")),
            ]
            if sums == [total["tp"], total["tp"] + total["fn"], total["tp"] + total["fp"]]:
                return {
                    CLASS_NAMES[kind]: n["gold"] or n["predicted"] for kind, n in classes.items() if kind != "correct"
                }
    return {}
