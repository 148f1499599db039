import inspect
import json
import os
import subprocess
import sys
import warnings
from dataclasses import asdict, astuple
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spanbench
from spanbench.terms import (
    AVERAGES,
    Evaluation,
    TieWarning,
    average_precision,
    evaluate,
    matthews_corrcoef,
    normalize_term,
    precision_at,
)

pytestmark = pytest.mark.filterwarnings("ignore::spanbench.terms.TieWarning")
NORMALIZE = {"identity": str, "hyphen_to_space": lambda term: normalize_term(term.replace("-", " "))}
TEANGA_FILES = [f"terms_on_{base}.{suffix}" for base in ("text", "tokens") for suffix in ("json", "yaml")]


def ranked(*documents):
    return [
        {"doc_id": f"doc_{at}", "terms": [{"term": term, "score": score} for term, score in terms]}
        for at, terms in enumerate(documents)
    ]


def flat(fields):
    return {k: v for k, v in fields.items() if k != "precision_at_k"} | {
        f"at {k}": value for k, value in fields["precision_at_k"].items()
    }


def load(path):
    return json.loads(path.read_text("utf-8"))


def agrees(found, case):
    return flat(found) == pytest.approx(flat(case["expected"]), abs=1e-12, rel=0)


def through_the_command(cli, gold, results, kwargs):
    flags = []
    for key, value in kwargs.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        flags += [f"--{key.replace('_', '-')}", text.replace("_", "-")]
    output = cli("terms", gold, results, "--json", "--only-predicted-documents", *flags).json
    row = output["scores"][0] | output["terms"][0]
    counts = {"true_positives": "tp", "false_positives": "fp", "false_negatives": "fn", "true_negatives": "tn"}
    return {name: row[counts.get(name, name)] for name in Evaluation.__annotations__}


def test_every_reference_case(reference_cases, cli, write):
    cases = load(reference_cases / "terms/cases.json")
    assert len(cases) == 42
    for case in cases:
        kwargs = {key: NORMALIZE[value] if key == "normalize" else value for key, value in case["kwargs"].items()}
        results = SimpleNamespace(terms=case["results"])
        if "error" in case:
            with pytest.raises({"ValueError": ValueError, "TypeError": TypeError}[case["error"]]):
                evaluate(results, case["gold"], **kwargs)
            continue
        assert agrees(asdict(evaluate(results, case["gold"], **kwargs)), case), case["name"]
        # The command refuses an empty gold and a K of 0, and cannot be given an empty list.
        if case["name"] not in ("empty_gold", "top_k_zero", "lengths_empty"):
            files = write("gold.json", json.dumps(case["gold"])), write("found.json", json.dumps(case["results"]))
            assert agrees(through_the_command(cli, *files, case["kwargs"]), case), case["name"]


@pytest.mark.parametrize("name", TEANGA_FILES)
def test_teanga_cases(reference_cases, cli, name):
    folder = reference_cases / "teanga"
    for case in load(folder / "cases.json"):
        assert agrees(asdict(evaluate(load(folder / case["results_file"]), folder / name, **case["kwargs"])), case)
    assert agrees(through_the_command(cli, folder / name, folder / case["results_file"], case["kwargs"]), case)
    read = {one.id: [mention.covered(one.text) for mention in one.gold] for one in spanbench.read(folder / name)}
    assert read == load(folder / "gold_terms.json")


def test_acter_cases(data, cli):
    folder = data / "acter"
    results = load(folder / "cvalue_results.json")
    for case in load(folder / "cases.json"):
        gold = [line.split("\t")[0] for line in (folder / case["gold_file"]).read_text("utf-8").splitlines()]
        assert agrees(asdict(evaluate(results, gold, **case["kwargs"])), case)
        files = folder / case["gold_file"], folder / case["results_file"]
        assert agrees(through_the_command(cli, *files, case["kwargs"]), case)


@pytest.mark.slow
def test_a_corpus_of_the_teanga_package(reference_cases, tmp_path):
    # teanga pins an old regex, so it gets an environment of its own.
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "teanga==0.1.0", "pluggy"], check=True)
    script = """
import dataclasses, json, pathlib, sys, teanga
from spanbench.terms import evaluate
results, found = json.load(open("cvalue_results.json")), []
for corpus in teanga.read_json(open("terms_on_text.json")), teanga.read_yaml("terms_on_tokens.yaml"):
    found += [dataclasses.asdict(evaluate(results, corpus, **case["kwargs"])) for case in json.load(open("cases.json"))]
corpus = teanga.text_corpus()
corpus.add_layer_meta("terms", layer_type="span", base="tokens")
for text in ("no: 0110 x", "0110", "null"):
    last = corpus.add_doc(text)
errors = []
for layer in ("absent", "terms"):
    try:
        evaluate([], corpus, gold_layer=layer)
    except Exception as error:
        errors.append(type(error).__name__)
for document in corpus.docs:
    document.tokens, document.terms = [[0, 2], [2, 4]], [[0, 2]]
pathlib.Path(sys.argv[1]).write_text(corpus.to_yaml_str())
own = [{"doc_id": d.id, "terms": [{"term": str(d.text)[:4], "score": 1}]} for d in corpus.docs]
print(json.dumps([found, errors, [evaluate(own, gold, "macro").f1 for gold in (corpus, pathlib.Path(sys.argv[1]))]]))
"""
    done = subprocess.run(
        [python, "-B", "-c", script, tmp_path / "written.yaml"],
        cwd=reference_cases / "teanga",
        env=os.environ | {"PYTHONPATH": str(Path(spanbench.__file__).parent.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found, errors, perfect = json.loads(done.stdout)
    assert all(agrees(*pair) for pair in zip(found, 2 * load(reference_cases / "teanga/cases.json"), strict=True))
    assert (errors, perfect) == (["ValueError", "KeyError"], [1, 1])


def test_the_signatures_and_fields_are_termxtracts():
    parameters = inspect.signature(evaluate).parameters
    assert " ".join(parameters) == "results gold average top_k ks term_lengths gold_layer normalize"
    defaults = [parameter.default for parameter in parameters.values()][2:]
    assert defaults == ["corpus", None, (10, 100, 1000), None, "terms", normalize_term]
    found = evaluate(ranked([("a", 3), ("x", 2), ("b", 1), ("y", 0)]), iter(["A", "b", "c"]), "corpus", 1, iter([2]))
    assert astuple(found) == (1, 1 / 3, 0.5, 2 / 24**0.5, 1, 0, 2, 2, (1 + 2 / 3) / 3, 2 / 3, {2: 0.5})
    assert found == Evaluation(**vars(found))
    assert AVERAGES == ("corpus", "micro", "macro")


def test_the_helpers_take_terms_as_they_come():
    assert average_precision(ranking=["a", "a"], gold={"a"}) == 2
    assert average_precision(["a"], ["a", "a"]) == 0.5
    assert [precision_at(["a", "A"], {"a"}, k=k) for k in (-1, 0, 1, 4)] == [0, 0, 1, 0.25]
    assert (matthews_corrcoef(tp=1, fp=2, fn=2, tn=13), matthews_corrcoef(3, 0, 0, 0)) == (0.2, 0)
    assert normalize_term(term=" Straße\u00a0 X\n") == "straße x"


def test_errors():
    meta = {"text": {"type": "characters"}, "terms": {"type": "span", "base": "text"}}
    with pytest.raises(KeyError, match="other"):
        evaluate([], {"_meta": meta, "other": {"text": "a"}})
    with pytest.raises(ValueError, match="NaN"):
        evaluate(ranked([("a", float("nan"))]), ["a"])
    with pytest.raises(TypeError, match="doc_0"):
        evaluate(ranked([]), {"doc_0": "care"})
    with pytest.raises(ValueError, match="average"):
        evaluate([], "a string", "Micro")


def measures_and_ranges(terms, gold, **kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TieWarning)
        found = asdict(evaluate(ranked(terms), [gold], ks=(1, 3), **kwargs))
    ratios = {name: value for name, value in found.items() if isinstance(value, float)}
    ratios |= {f"precision_at_{k}": value for k, value in found["precision_at_k"].items()}
    return ratios, caught[0].message.ranges if caught else {}


@given(
    st.lists(st.integers(0, 2), max_size=4),
    st.sets(st.sampled_from("abcde")),
    st.sampled_from(AVERAGES),
    st.none() | st.integers(0, 4),
)
def test_the_ranges_of_ties_are_those_of_all_orders(scores, gold, average, top_k):
    terms = list(zip("abcd", sorted(scores, reverse=True), strict=False))
    orders = {tuple(sorted(order, key=lambda pair: -pair[1])) for order in permutations(terms)}
    outcomes = [measures_and_ranges(order, gold, average=average, top_k=top_k)[0] for order in orders]
    values = {name: [outcome[name] for outcome in outcomes] for name in outcomes[0]}
    expected = {name: (min(seen), max(seen)) for name, seen in values.items() if min(seen) != max(seen)}
    assert measures_and_ranges(terms, gold, average=average, top_k=top_k)[1] == expected


def test_the_warning_gives_the_range():
    with pytest.warns(TieWarning, match="average_precision 0.5000 to 1.0000"):
        assert evaluate(ranked([("x", 1), ("a", 1)]), ["a"]).average_precision == 0.5


def two_terms(first, second):
    return [{"doc_id": "d", "terms": [{"term": "a b", "score": first}, {"term": "c", "score": second}]}]


def test_scores_left_as_strings_are_refused():
    with pytest.raises(TypeError, match="sorts as text"):
        evaluate(two_terms("10", "9"), ["a b"])


def test_term_lengths_may_be_an_iterator():
    assert evaluate(two_terms(10, 9), ["a b"], term_lengths=map(int, "12")) == evaluate(two_terms(10, 9), ["a b"])


def test_a_data_frame_is_not_read_as_the_names_of_its_columns():
    gold = pytest.importorskip("pandas").DataFrame({"term": ["a b"]})
    with pytest.raises(TypeError, match="give the column"):
        evaluate(two_terms(10, 9), gold)
    assert evaluate(two_terms(10, 9), gold["term"]).recall == 1
