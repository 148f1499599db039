import pytest

import spanbench

CORPUS = """\
1|t|BRCA1/2 and Tp53 are not kinases.
1|a|Nor is AB.
1\t0\t7\tBRCA1/2\tGene\t672,675
1\t12\t16\tTp53\tGene\t22059(tax:10090)
1\t25\t32\tkinases\tFamilyName\t9
1\t41\t43\tAB\tGene\t1(Tax:10116),2,3(Tax:9606)

2|t|Nothing.
2|a|At all.
"""


def test_genes_keep_their_human_identifiers_and_the_rest_is_counted(write):
    documents = spanbench.read(write("corpus.txt", CORPUS), format="gnormplus", options={"first": 1})
    [document] = documents
    assert [(mention.begin, mention.ids) for mention in document.gold] == [
        (0, ("672", "675")),
        (12, ()),
        (41, ("2", "3")),
    ]
    notes = "\n".join(documents.notes)
    for remark in ("gold is derived", "left out: 1 (FamilyName)", "dropped: 2", "after the first 1, left out: 1"):
        assert remark in notes


@pytest.mark.parametrize(("first", "message"), [(3, "holds 2 documents"), (0, "`first` is 0")])
def test_a_count_that_cannot_be_met_is_refused(write, first, message):
    with pytest.raises(spanbench.SpanbenchError, match=message):
        spanbench.read(write("corpus.txt", CORPUS), format="gnormplus", options={"first": first})


def test_the_training_abstracts_give_the_reference_pairs(data):
    documents = spanbench.read(data / "gnormplus/GNormPlus_Train.PubTator", format="gnormplus", options={"first": 281})
    pairs = {(document.id, id) for document in documents for mention in document.gold for id in mention.ids}
    lines = (data / "bc2gn-train-derived/training.derived.genelist").read_text(encoding="utf-8").splitlines()
    assert pairs == {tuple(line.split("\t")[:2]) for line in lines}
    assert (len(documents), sum(len(document.gold) for document in documents), len(pairs)) == (281, 3039, 640)
