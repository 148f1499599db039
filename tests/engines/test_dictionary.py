import random
import re
import sys
from pathlib import Path

import pytest

import spanbench
from spanbench.engines.taggers.dictionary import Dictionary
from spanbench.engines.taggers.name_finder import Name, NameFinder, fold_case
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.model import Document, Mention


@pytest.fixture
def tagger(tmp_path):
    def tagger(*lines, **parameters):
        path = tmp_path / "lexicon.txt"
        path.write_text("\n".join(lines), encoding="utf-8")
        engine = Dictionary(lexicon=path, **parameters)
        engine.check(())
        return engine

    return tagger


def found(engine, text):
    return [mention.covered(text) for mention in engine.annotate(Document("d", text))]


def test_a_mention_has_an_id_only_if_its_name_has_one(tagger):
    engine = tagger("324\tAPC\tDP2", "5624\tAPC\tPROC\tProc", label="G")
    assert list(engine.annotate(Document("d", "APC, PROC"))) == [
        Mention(0, 3, "G"),
        Mention(5, 9, "G", ids=("5624",)),
    ]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("exact", ["SRC", "KRAS"]),
        ("ignore-long", ["SRC", "KRAS", "Kras"]),
        ("ignore", ["SRC", "Src", "KRAS", "Kras"]),
    ],
)
def test_case(tagger, case, expected):
    assert found(tagger("SRC", "KRAS", case=case), "SRC Src KRAS Kras") == expected


def test_offsets_survive_any_character(tagger):
    text = "İİ Straße ﬁ 🧬 \ud83e tnf-Α and TNF\u2011α, factor\nVIII"
    assert found(tagger("TNF-α", "factor VIII"), text) == ["tnf-Α", "TNF\u2011α", "factor\nVIII"]
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert len(fold_case(everything)) == len(everything)


def test_word_boundaries(tagger):
    text = "p53-null p530 αp53 p53\u0301 (p53)"
    assert [mention.begin for mention in tagger("p53").annotate(Document("d", text))] == [0, 25]
    assert len(found(tagger("p53", word_boundaries=False), text)) == 5


def test_longest_or_all(tagger):
    names = "insulin", "insulin receptor", "receptor substrate"
    text = "insulin receptor substrate"
    assert found(tagger(*names), text) == ["insulin receptor"]
    assert sorted(found(tagger(*names, matches="all"), text)) == list(names)


def test_a_rejected_hit_hides_no_shorter_one(tagger, tmp_path):
    assert found(tagger("cyclin", "cyclin D"), "cyclin D1") == ["cyclin"]
    (tmp_path / "stop.txt").write_bytes(b"\xef\xbb\xbfCyclin d \r\n\r\n")
    assert found(tagger("cyclin", "cyclin D", stop_list=tmp_path / "stop.txt"), "cyclin D") == ["cyclin"]


def test_builtin_stop_list_spares_symbols(tagger):
    names, text = ("WAS", "PCR", "6.3"), "Was WAS was PCR 6.3"
    assert found(tagger(*names), text) == ["WAS"]
    assert found(tagger(*names, builtin_stop_list=False), text) == text.split()


def test_min_length(tagger):
    assert found(tagger("AR", "VHL"), "AR VHL") == ["VHL"]
    assert found(tagger("AR", "VHL", min_length=2), "AR VHL") == ["AR", "VHL"]


def test_descriptions_can_be_left_out(tagger):
    lines = "GeneID\tSymbol\tdescription", "3952\tLEP\tleptin"
    assert found(tagger(*lines), "LEP leptin") == ["LEP", "leptin"]
    assert found(tagger(*lines, descriptions=False), "LEP leptin") == ["LEP"]


@pytest.mark.parametrize(
    ("key", "value"),
    [("min_length", 0), ("min_length", 9), ("case", "lower"), ("matches", "first"), ("corpus_format", "conll")],
)
def test_check_names_the_parameter(tagger, key, value):
    with pytest.raises(ConfigError) as caught:
        tagger("BRCA1", **{key: value})
    assert caught.value.key == key


def test_check_finds_an_empty_lexicon(tagger):
    with pytest.raises(CorpusError, match="holds no names"):
        tagger("")


def test_a_name_may_have_several_labels():
    finder = NameFinder([Name("IL-2", "protein", "1"), Name("IL-2", "DNA"), Name("IL-2", "protein", "1")])
    assert list(finder.find("IL-2")) == [Mention(0, 4, "DNA"), Mention(0, 4, "protein", ids=("1",))]


def test_longest_match_equals_a_regular_expression():
    rng = random.Random(1)
    for _ in range(200):
        names = {" ".join(rng.choices(["a", "ab", "β"], k=rng.randint(1, 3))) for _ in range(4)}
        text = "".join(rng.choices(["a", "b", "Β", " ", " "], k=60))
        pattern = rf"\b(?:{'|'.join(sorted(names, key=len, reverse=True))})\b"
        finder = NameFinder([Name(name, "G") for name in names], case="ignore")
        expected = [hit.span() for hit in re.finditer(pattern, text, re.IGNORECASE)]
        assert [mention[:2] for mention in finder.find(text)] == expected


def test_the_sample_lexicon_loads():
    engine = Dictionary(lexicon=Path(spanbench.__path__[0], "configs/sample/lexicon.tsv"))
    assert [mention.ids for mention in engine.annotate(Document("d", "BRCA1, APC, TREM2"))] == [("672",), ()]
