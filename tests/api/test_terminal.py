"""What people see in a terminal: the answer, one table, the notes that matter, and how to see more."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from spanbench.consumers.tables.notes import readable_notes
from spanbench.framework.notes import Notes, Routine
from spanbench.framework.registry import Registry

TEXT = "Ann met Bob in Rome"
ANN, BOB, ROME = [0, 3, "PER"], [8, 11, "PER"], [15, 19, "LOC"]


def lines_of(outcome):
    assert outcome.status == 0, outcome.stderr
    return (outcome.stdout + outcome.stderr).splitlines()


@pytest.fixture
def files(write):
    layers = {"gold": [ANN, BOB, ROME], "weak": [ANN, ANN, ROME], "strong": [ANN, BOB, ROME]}
    return [
        write(f"{name}.jsonl", [{"id": at, "text": TEXT, "spans": spans, "half": at % 2} for at in range(40)])
        for name, spans in layers.items()
    ]


def test_the_demo_fits_in_45_lines(cli):
    lines = lines_of(cli("demo"))
    assert len(lines) <= 45
    assert lines[0].startswith("dictionary has the highest F1 under strict matching")
    assert lines[1].startswith("Warning: Fewer than 30 documents")


def test_seven_taggers_fit_in_45_lines(cli, data):
    taggers = sorted((data / "tmvar3/predictions").glob("*.txt"))
    flags = "--map", "gene=Gene", "--only", "Gene", "--trust-offsets"
    lines = lines_of(cli("compare", data / "tmvar3/goldstandard.txt", *taggers, *flags))
    assert len(taggers) == 7 and len(lines) <= 45
    assert lines[0].startswith(
        "pubtator has the highest F1 under strict matching, 0.8872, but shows no clear difference from hunflair2"
    )
    assert lines[2] == "goldstandard: 500 documents, 4,059 gold mentions"
    assert [line.split()[0] for line in lines[4:7]] == ["pubtator", "hunflair2", "bent"]
    assert any("bent" in line and "the offsets are one too high" in line for line in lines)


@pytest.mark.parametrize("command", ["score", "compare", "sweep", "agree"])
def test_the_answer_then_one_table_then_how_to_see_more(command, cli, files):
    brief, whole = cli(command, *files), cli(command, *files, "--verbose")
    answer, _ = brief.stdout.split("\n\n")
    assert "F1" in answer and whole.stdout.startswith(answer)
    assert len(whole.stdout) > len(brief.stdout)
    assert "--verbose" in brief.stderr.splitlines()[-1] and "--verbose" not in whole.stderr


@pytest.mark.parametrize("command", ["score", "compare"])
@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        (["--measure", "fbeta:beta=2"], "fbeta"),
        (["--by", "half"], "half"),
        (["--diagnostics"], "diagnostics"),
        (["--per-label"], "LOC"),
        (["--errors", "errors.tsv"], "frequent errors"),
        (["--match", "strict,sloppy,left,right,either"], "weak    either"),
    ],
)
def test_what_a_flag_asks_for_is_shown(command, flags, shown, cli, files):
    assert shown in cli(command, *files, *flags, "--resamples", 200).stdout
    assert shown not in cli(command, *files, "--resamples", 200).stdout


def test_routine_notes_are_summed_up_after_those_that_matter(cli, files):
    arguments = "score", *files, "--only", "PER"
    *shown, summary = [line for line in lines_of(cli(*arguments)) if line.startswith("note: ")]
    assert summary == "note: 3 routine notes: mentions left out by the label filter"
    notes = cli(*arguments, "--json").json["notes"]
    assert shown == [f"note: {note}" for note in notes if "label filter" not in note]
    assert any("duplicate mentions" in note for note in shown)
    assert cli(*arguments, "--verbose").stderr.splitlines() == [f"note: {note}" for note in notes]


def test_a_note_is_routine_only_if_it_says_so():
    notes, outer = Notes(), Notes()
    notes.about("a").count(Routine("skipped"), "x")
    notes.about("a").count("dropped", "x")
    for note in notes:
        outer.about("run").add(note)
    assert [(note, getattr(note, "kind", None)) for note in outer] == [
        ("run: a: skipped: 1 (x)", "skipped"),
        ("run: a: dropped: 1 (x)", None),
    ]


def test_diff_says_first_what_changed_most(cli, files, write):
    a, b = (write(f"{file.stem}.json", cli("score", files[0], file, "--json").stdout) for file in files[1:])
    assert cli("diff", a, a).stdout.startswith("The scores are the same.")
    assert cli("diff", a, b).stdout.splitlines()[0].endswith("weak on gold (strict): from 0.8000 to 1.0000.")


@pytest.mark.parametrize("command", ["score", "compare", "sweep"])
def test_help_groups_every_option_by_purpose(command, cli):
    shown = cli(command, "--help").stdout
    assert "Labels:\n  --map" in shown and "Reading the files:\n  --format" in shown
    others = shown.partition("Other options:\n")[2].splitlines()
    assert [line.split()[0] for line in others if line.startswith("  -")] == ["--plugin", "-h,"]


def test_a_shipped_config_says_how_to_get_what_it_lacks(cli, write, tmp_path, monkeypatch):
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path))
    monkeypatch.setattr(Registry, "load_installed", lambda registry: None)
    sample = "corpora: {s: {use: pubtator, with: {path: 'spanbench:sample/abstracts.pubtator'}}}\n"
    for config, remedy in {
        "meddoprof-baseline": "from the organizers of MEDDOPROF",
        write("a.yaml", sample + "engines: {g: {use: gilda}}"): "pip install ./examples/gilda-plugin",
        write("b.yaml", sample + "include: spanbench:taggers/abgene.yaml"): "Get AbGene from its makers",
    }.items():
        outcome = cli("plan", config)
        assert outcome.status == 2 and remedy in outcome.stderr and "Did you mean" not in outcome.stderr


@pytest.mark.parametrize(("ending", "printed"), [("pass", "after\n"), ("raise SystemError", "loading\nweights\n")])
def test_a_models_chatter_shows_only_on_failure(ending, printed):
    script = f"""
import os
from spanbench.engines.wrappers.quiet import quiet_unless_failing
with quiet_unless_failing():
    print("loading", flush=True); os.write(2, b"weights\\n"); {ending}
os.write(2, b"after\\n")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr.partition("Traceback")[0]) == ("", printed)


@pytest.mark.slow
def test_spacy_loads_quietly(capfd, monkeypatch):
    spacy = pytest.importorskip("spacy")
    from spanbench.engines.wrappers.spacy_pipeline import Spacy

    def load(model):
        os.write(2, b"loading\n")
        return spacy.blank("en")

    monkeypatch.setattr(spacy, "load", load)
    assert Spacy(model="some_model")._nlp.lang == "en"
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("command", "flag", "file"),
    [
        *((command, "--report", "out.html") for command in ("score", "compare", "sweep", "agree")),
        ("score", "--errors", "out.tsv"),
        ("compare", "--suspects", "out.tsv"),
        ("agree", "--disagreements", "out.tsv"),
    ],
)
def test_a_file_that_was_asked_for_is_named_and_not_suggested(command, flag, file, cli, files):
    said = cli(command, *files, flag, file).stderr
    assert f" is in {file}\n" in said and flag not in said


def test_only_flags_that_were_not_given_are_suggested(cli, files):
    assert cli("score", *files, "--per-label").stderr.splitlines()[-1] == (
        "To see more, add --verbose for every table and note, or --report FILE for the errors in their texts."
    )


@pytest.mark.parametrize("command", [["compare"], ["compare", "--verbose"], ["sweep"]])
def test_a_warning_is_not_repeated_as_a_note_and_no_note_names_the_only_scorer(command, cli, write):
    layers = {"gold": [ANN, BOB], "a": [ANN], "b": [ANN, ROME]}
    files = [write(f"{name}.jsonl", [{"text": TEXT, "spans": spans}] * 3) for name, spans in layers.items()]
    lines = lines_of(cli(*command, *files))
    assert [line.split()[0] for line in lines if "hold a mention" in line] == ["Warning:"]
    assert "note: b: labels seen only in the predictions: 1 (LOC)" in lines
    assert any("hold a mention" in note for note in cli(*command, *files, "--json").json["notes"])


def test_notes_tell_several_scorers_from_systems():
    scores = [SimpleNamespace(corpus="c", system="spans", consumer=name) for name in ("spans", "ids")]
    notes = ["ids: spans: odd: 1 (ids: x)", "spans: odd"]
    assert readable_notes(notes, scores) == ["consumer ids: spans: odd: 1 (ids: x)", "spans: odd"]


def test_a_measures_verdict_names_the_system(cli, files):
    lines = lines_of(cli("compare", *files, "--measure", "fbeta:beta=2", "--match", "strict"))
    assert any(line.startswith("f2") and "strong is higher" in line for line in lines)
