from pathlib import Path

import pytest

import spanbench

TEXT = "BRCA1 binds p53 protein in cancer"


@pytest.fixture
def pubtator(write):
    def write_file(name, *mentions):
        rows = [f"1\t{begin}\t{end}\t{TEXT[begin:end]}\t{label}\t{id}\n" for begin, end, label, id in mentions]
        return write(name, f"1|t|{TEXT}\n1|a|\n{''.join(rows)}\n")

    return write_file


@pytest.fixture
def files(pubtator):
    return [
        pubtator("gold.txt", (0, 5, "Gene", "672"), (12, 15, "Gene", "7157")),
        pubtator("one.txt", (0, 5, "Gene", "672"), (12, 23, "Chemical", "9")),
        pubtator("two + more.txt", (0, 5, "gene", "DB:672"), (12, 15, "gene", "1")),
    ]


def cells(results, prefix="mention"):
    rows = results.sweep_rows
    return {(row["taggers"], row["combiner"]): tuple(row[f"{prefix}_{n}"] for n in ("tp", "fp", "fn")) for row in rows}


def test_labels_are_mapped_and_filtered_before_the_vote(files):
    results = spanbench.sweep(*files, map={"gene": "Gene"}, only=["Gene"], out="run")
    assert cells(results) == {
        ("one", "overlap"): (1, 0, 1),
        ("two___more", "overlap"): (2, 0, 0),
        ("one+two___more", "overlap"): (2, 0, 0),
        ("one+two___more", "consensus"): (1, 0, 1),
        ("one+two___more", "consensus+overlap"): (1, 0, 1),
    }
    assert not any("never occurs" in note for note in results.notes)
    assert results.sections["sweeps"][0]["best"]["taggers"] == "two___more"
    assert spanbench.run("run/best.yaml").get().f1 == 1
    spanbench.run("run/config.yaml", out="again")
    assert Path("again/sweep.tsv").read_bytes() == Path("run/sweep.tsv").read_bytes()


def test_a_map_that_meets_no_label_is_noted(files):
    assert any("'gnee' is mapped" in note for note in spanbench.sweep(*files, map={"gnee": "Gene"}).notes)


def test_ignored_labels_vote_together(files):
    assert cells(spanbench.sweep(*files))["one+two___more", "consensus"] == (0, 0, 2)
    assert cells(spanbench.sweep(*files, ignore_labels=True))["one+two___more", "consensus"] == (1, 0, 1)


def test_the_predictions_own_identifiers_go_to_the_concept_columns(files):
    results = spanbench.sweep(*files, level="document", ignore_id_prefix=True, combiners=["union"])
    assert cells(results, "concept")["one+two___more", "union"] == (1, 2, 1)
    assert cells(results)["one", "union"] == (1, 1, 1)


def test_a_gold_without_offsets_is_scored_by_document(files, write):
    gold = write("gold.genelist", "1\t672\tBRCA1\n")
    results = spanbench.sweep(gold, files[1], gold_format="bc2gn", out="run")
    assert cells(results, "concept") == {("one", "overlap"): (1, 1, 0)}
    assert results.sweep_rows[0]["mention_f1"] is None
    assert spanbench.run("run/best.yaml").get()
    with pytest.raises(spanbench.ConfigError, match="no offsets"):
        spanbench.sweep(gold, gold, format="bc2gn")


def test_a_file_that_lacks_a_document_casts_no_votes_there(files, write):
    results = spanbench.sweep(*files[:2], write("empty.txt", ""), combiners=["union"])
    assert [(row["mention_tp"], row["unanswered"]) for row in results.sweep_rows] == [(1, 0), (0, 1), (1, 1)]


def test_the_command(files, cli):
    options = "--match", "sloppy,strict", "--combiners", "union, consensus", "--sizes", "2", "--thresholds", "2"
    (found,) = cli("sweep", *files, *options, "--out", "run", "--json").json["sweeps"]
    assert found["rows"] == 2
    matchers = {name: measure["matcher"] for name, measure in found["measures"].items()}
    assert matchers == {"mention": "sloppy", "mention_strict": "strict"}
    assert len(Path("run/sweep.tsv").read_text().splitlines()) == 3
    refused = cli("sweep", *files, "--limit", "4")
    assert refused.status == 2 and "--limit" in refused.stderr


@pytest.mark.slow
def test_seven_published_taggers(data):
    gold, systems = data / "tmvar3/goldstandard.txt", sorted((data / "tmvar3/predictions").iterdir())
    options = {"map": {"gene": "Gene"}, "only": ["Gene"], "trust_offsets": True}
    results = spanbench.sweep(gold, *systems, combiners=["union", "consensus"], out="run", **options)
    alone = spanbench.score(gold, *systems, match="strict", **options)
    for system in systems:
        score = alone.get(system=system.stem)
        assert cells(results)[system.stem, "union"] == (score.tp, score.fp, score.fn)
    assert spanbench.run("run/best.yaml").get().f1 == results.sections["sweeps"][0]["best"]["optimistic"]["f1"]
