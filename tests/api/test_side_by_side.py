"""One file that holds the gold and the systems."""

import pytest

import spanbench

TOKENS = ["Ada", "left", "York", "today"]
GOLD, BERT, CRF = ["B-PER", "O", "B-LOC", "O"], ["B-PER", "O", "B-LOC", "B-PER"], ["O", "O", "B-LOC", "O"]
POS, CHUNKS = ["NNP", "VBD", "NNP", "NN"], ["B-NP", "B-VP", "B-NP", "O"]
BOTH = {"BERT": (2, 1, 0), "crf": (1, 0, 1)}
TAGS = {"tokens": TOKENS, "pos": POS, "chunk_tags": CHUNKS, "gold": GOLD, "BERT": BERT, "crf": CRF}
ADA, YORK, TODAY = [0, 3, "PER"], [9, 13, "LOC"], [14, 19, "LOC"]
SPANS = {"text": " ".join(TOKENS), "crf": [YORK], "y_true": [ADA, YORK], "BERT": [ADA, YORK, TODAY]}


@pytest.fixture
def table(write):
    def write_table(**columns):
        rows = [("token", *columns), *zip(TOKENS, *columns.values(), strict=True)]
        return write("wide.csv", "".join(",".join(row) + "\n" for row in rows))

    return write_table


def counts(results):
    return {s.system: (s.tp, s.fp, s.fn) for s in results.scores if s.label is None and s.matcher == "strict"}


def plain(tags):
    return [tag.removeprefix("B-") for tag in tags]


@pytest.mark.parametrize(
    "columns",
    [
        {"gold": GOLD, "BERT": BERT, "crf": CRF},
        {"BERT": BERT, "crf": CRF, "y_true": GOLD},
        {"label": GOLD, "BERT": BERT, "crf": CRF},
        {"pos": POS, "chunk": CHUNKS, "Gold": GOLD, "BERT": BERT, "crf": CRF},
        {"gold": GOLD, "BERT": BERT, "crf": CRF, "phrase": CHUNKS},
        {"pos": POS, "gold": plain(GOLD), "BERT": plain(BERT), "crf": plain(CRF)},
    ],
)
def test_each_other_column_of_tags_is_a_system(table, columns):
    results = spanbench.score(table(**columns))
    assert counts(results) == BOTH
    assert "is taken for the gold, and 'BERT', 'crf' for the systems" in str(results.notes)
    assert ("not taken for systems: 1 (phrase)" in str(results.notes)) == ("phrase" in columns)


@pytest.mark.parametrize("record", [TAGS, SPANS])
def test_each_other_key_is_a_system(write, record):
    for source in (write("wide.jsonl", [record]), [record], iter([record])):
        results = spanbench.compare(source, resamples=100)
        assert counts(results) == BOTH
        assert not any("not read" in note and "crf" in note for note in results.notes)


def test_a_data_frame_of_records():
    assert counts(spanbench.score(pytest.importorskip("pandas").DataFrame([TAGS]))) == BOTH


def test_a_list_that_is_always_empty_is_named():
    assert "not taken for systems: 1 (idle)" in str(spanbench.score([SPANS | {"idle": []}]).notes)


def test_compare_takes_one_file(table, cli):
    assert len(cli("compare", table(gold=GOLD, BERT=BERT, crf=CRF), "--match=strict", "--json").json["ranking"]) == 2
    assert "nothing to compare" in cli("compare", table(gold=GOLD, crf=CRF)).stderr


@pytest.mark.parametrize(
    ("columns", "noted"),
    [
        ({"gold": GOLD, "crf": CRF}, False),
        ({"phrase": CHUNKS, "human": GOLD, "pred": CRF}, False),
        ({"crf": CRF, "gold": GOLD}, True),
        ({"pred": CRF, "label": GOLD}, True),
        ({"gold": GOLD, "pos": POS, "crf": CRF}, True),
    ],
)
def test_the_only_system_is_called_predicted(table, columns, noted):
    results = spanbench.score(table(**columns))
    assert counts(results) == {"predicted": BOTH["crf"]}
    assert ("is taken for the gold" in str(results.notes)) == noted


@pytest.mark.parametrize("names", [("human", "BERT", "crf"), ("gold", "BERT", "truth")])
def test_an_unclear_gold_is_refused_until_it_is_named(table, cli, names):
    path = table(**dict(zip(names, (GOLD, BERT, CRF), strict=True)))
    refused = cli("score", path)
    assert refused.status == 2 and "--gold-with tag_column=NAME" in refused.stderr
    assert BOTH["BERT"] in counts(spanbench.score(path, gold_options={"tag_column": names[0]})).values()


def test_the_gold_alone_is_refused(table, cli):
    refused = cli("score", table(pos=POS, chunk=CHUNKS, gold=GOLD))
    assert refused.status == 2 and "no predictions" in refused.stderr


def test_a_column_is_named_by_its_header(table, cli):
    path = table(gold=GOLD, BERT=BERT, crf=CRF)
    for column in ("bert", 3, "3"):
        assert counts(spanbench.score(path, pred_options={"tag_column": column})) == {"predicted": BOTH["BERT"]}
    assert "Did you mean 'BERT'?" in cli("score", path, "--pred-with=tag_column=bart").stderr
    assert cli("score", path, "--pred-with=tag_column=gold").status == 2


@pytest.mark.parametrize(
    ("options", "warned"), [((), True), (("--with=tag_column=2",), True), (("--pred-with=tag_column=crf",), False)]
)
def test_the_gold_against_itself_is_warned_of(table, cli, options, warned):
    path = table(gold=GOLD, BERT=BERT, crf=CRF)
    outcome = cli("compare", path, path, path, *options)
    assert ("Warning: The gold may have been scored against itself" in outcome.stdout) == warned
    assert ("spanbench score" in outcome.stderr) == warned


@pytest.mark.parametrize("option", ["--with=one_document=3", "--with=tag_column=[", "--match=iou:threshold=x"])
def test_a_typed_parameter_has_no_line(table, cli, option):
    refused = cli("score", table(gold=GOLD, crf=CRF), option)
    assert refused.status == 2 and "1:" not in refused.stderr
