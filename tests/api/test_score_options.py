import subprocess
import sys

import pytest

import spanbench


@pytest.fixture
def gold(write):
    return write("gold.jsonl", [{"id": "a", "text": "ab cd", "spans": [[0, 2, "A"], [3, 5, "B"]]}])


@pytest.mark.parametrize(
    "only", [{"A"}, frozenset("A"), {"A": 1}.keys(), "A", ["A"]], ids=lambda only: type(only).__name__
)
def test_any_collection_names_labels(gold, only):
    assert spanbench.score(gold, gold, only=only, match={"strict"}).get().tp == 1


def test_match_can_be_repeated(cli, gold):
    assert list(cli("score", gold, gold, "--match", "strict", "--match", "left,right", "--json").totals) == [
        "strict",
        "left",
        "right",
    ]


def test_a_list_of_paths_stands_for_its_systems_but_not_for_the_gold(gold):
    assert spanbench.compare(gold, [gold, str(gold)]).scores == spanbench.compare(gold, gold, gold).scores
    with pytest.raises(spanbench.ConfigError, match="a list is given in place of a path"):
        spanbench.score([gold], gold)


def test_a_gold_file_scored_alone_asks_for_predictions(cli, write):
    assert "give PRED" in cli("score", write("c.conll", "Odo NNP B-NP B-PER\nsang VBD B-VP O\n")).stderr


def test_help_imports_no_component_or_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "spanbench", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "yaml", "cassis", "rich", "spanbench.framework.components"}


def test_a_column_is_never_scored_against_itself(cli, write):
    headed = write("c.conll", "token\tlabel\tguess\nOdo\tB-PER\tO\nsang\tO\tB-PER\n")
    assert cli("score", headed, "--match", "strict", "--json").totals == {"strict": (0, 1, 1)}
    for option in ("--with", "tag_column=2"), ("--gold-with", "tag_column=-1"):
        refused = cli("score", headed, *option)
        assert refused.status == 2 and "against itself" in refused.stderr
    assert "may be one column" in cli("score", headed, "--gold-with", "tag_column=3").stderr
    assert "may be one column" not in cli("score", headed, "--gold-with", "tag_column=2").stderr


def test_a_map_to_the_outside_tag_is_said_to_drop_nothing(gold):
    results = spanbench.score(gold, gold, map={"B": "O"}, match="strict")
    assert results.get().tp == 2 and "mapped to 'O' still count" in results.notes[0]
    assert "still count" not in str(spanbench.score(gold, gold, map={"B": "O"}, only="A").notes)
