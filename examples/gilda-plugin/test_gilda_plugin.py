import pytest

import spanbench
from spanbench.testing import check_engine

spanbench_gilda = pytest.importorskip("spanbench_gilda", reason="needs this package to be installed")

GENE_INFO = """\
#tax_id\tGeneID\tSymbol\tSynonyms\tdescription
9606\t7157\tTP53\tLFS1|P53\ttumor protein p53
9606\t3643\tINSR\t-\tinsulin receptor
9606\t20\tBBB2\tSHARED1\t-
9606\t3\tAAA1\tSHARED1\t-
"""


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """With an empty folder for gilda's downloads, and no way to make one."""
    monkeypatch.setenv("PYSTOW_HOME", str(tmp_path / "downloads"))
    for name in ("socket.socket.connect", "socket.getaddrinfo"):
        monkeypatch.setattr(name, lambda *_, **__: pytest.fail("gilda went for the network"))
    (tmp_path / "gene_info").write_text(GENE_INFO)
    return spanbench_gilda.Gilda(lexicon=tmp_path / "gene_info")


def test_it_keeps_the_contract(engine):
    [found] = check_engine(engine, ["Both p53 and the insulin receptor bind SHARED1."])
    assert [(mention.begin, mention.end, mention.label, mention.ids) for mention in found] == [
        (5, 8, "GENE", ("7157",)),
        (17, 33, "GENE", ("3643",)),
        (39, 46, "GENE", ("3",)),
    ]


def test_a_config_finds_it_through_the_entry_point(engine, tmp_path):
    (tmp_path / "gold.pubtator").write_text("1|t|TP53 binds.\n1|a|So does MDM2.\n1\t0\t4\tTP53\tGENE\n")
    (tmp_path / "config.yaml").write_text(
        "corpora: {gold: {use: pubtator, with: {path: gold.pubtator}}}\n"
        "engines: {names: {use: gilda, with: {lexicon: gene_info}}}\n"
    )
    score = spanbench.run(tmp_path / "config.yaml").get(matcher="strict")
    assert (score.tp, score.fp, score.fn) == (1, 0, 0)


def test_another_kind_of_file_is_refused(engine):
    engine.lexicon.write_text("TP53\nINSR\n")
    with pytest.raises(spanbench.CorpusError, match="has no column GeneID"):
        list(engine.annotate(spanbench.Document("1", "TP53")))
