import pytest

NAMED = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
POS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"


def tsv(layers, *lines):
    """A row is given with spaces between its cells."""
    body = [line if line.startswith("#") or not line else line.replace(" ", "\t") + "\t" for line in lines]
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", *body, ""])


SAMPLE = tsv(
    [POS, NAMED, "#T_RL=webanno.custom.Link|kind|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"],
    "#Sentence.id=s1",
    "#Text=😀 Port Alder",
    "#Text=anti-Venn\\tx",
    "1-1 0-2 😀 X _ _ _ _",
    r"1-2 3-7 Port N *[1] ORG\_A\|B\[1\][1] _ _",
    r"1-3 8-13 Alder N *[1]|Q7[2] ORG\_A\|B\[1\][1]|LOC[2] in 1-2[1_2]",
    "1-4 14-23 anti-Venn A _ _ _ _",
    "1-4.1 19-23 Venn _ * PER _ _",
    "1-5 24-25 x X *[3] X[3] _ _",
    "",
    "#Text=y z",
    "2-1 27-28 y X *[3] X[3] _ _",
    "2-2 29-30 z X * * _ _",
)


def test_spans_of_every_kind(write, load):
    loaded = load(write("d1.tsv", SAMPLE))
    assert (loaded.ids, loaded.texts) == (["d1"], ["😀 Port Alder\nanti-Venn\tx  y z"])
    assert loaded.covered == [
        ("Port Alder", "ORG_A|B[1]"),
        ("Alder", "LOC"),
        ("Venn", "PER"),
        ("x  y", "X"),
        ("z", "_"),
    ]
    assert [mention.ids for mention in loaded.mentions] == [(), ("Q7",), (), (), ()]
    for note in ("layer POS is not read", "layer Link is not read", "spans with no label"):
        assert note in loaded.notes


def test_line_ends_and_a_byte_order_mark_mean_nothing(write, load):
    saved = write("b/d.tsv", ("\ufeff" + SAMPLE.replace("\t\n", "\n").replace("\n", "\r\n")).encode())
    assert load(saved).content == load(write("a/d.tsv", SAMPLE)).content


def test_the_layer_and_the_feature_are_chosen_over_all_files(write, load, refusal):
    write("c/a.tsv", tsv([], "#Text=No", "1-1 0-2 No"))
    write("c/b.tsv", tsv(["#T_SP=webanno.custom.Drug|form"], "#Text=Qel", "1-1 0-3 Qel pill"))
    layers = ["#T_SP=webanno.custom.Dose|", "#T_SP=webanno.custom.Drug|ROLE_a.B:c_a.Link|a.Target|kind|form"]
    folder = write("c/c.tsv", tsv(layers, "#Text=Zrp 5", "1-1 0-3 Zrp _ _ * new gel", "1-2 4-5 5 * _ _ _ _")).parent
    assert "several layers of spans: Dose, Drug" in refusal(folder)
    assert "several features: form, kind" in refusal(folder, type="Drug")
    assert "no feature 'sort'" in refusal(folder, type="Drug", feature="sort")
    assert "no layer of spans 'Gene'" in refusal(folder, type="Gene")
    assert load(folder, type="Drug", feature="form").covered == [("Qel", "pill"), ("Zrp", "gel")]
    assert load(folder, type="Dose").covered == [("5", "Dose")]


def test_a_title_is_skipped(write, load):
    titled = load(write("d.tsv", f"Run 3\t\t\n\n{SAMPLE}"))
    assert titled.covered == load(write("d.tsv", SAMPLE)).covered and "above the header, skipped: 1" in titled.notes


def test_escapes_of_early_versions(write, load):
    path = write("d.tsv", tsv([NAMED], r"#Text=\uD83D\uDE00 K\u00F6ln", "1-1 0-2 😀 _ _", "1-2 3-7 Köln * LOC"))
    assert load(path).covered == [("Köln", "LOC")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3-7\tPort", "2-6\tPort", "d.tsv:11: the token"),
        ("Port\tN\t", "Port\t", "has 7 columns, where the header declares 8"),
        ("\t*\t*\t", "\t*[2]\tLOC[2]\t", "the number [2] is also on line 12"),
        ("2-2\t29-30\tz\tX\t*\t*\t_\t_\t\n", "", "no tokens for its last words"),
        ("2-2\t29-30", "2-2\t29", "neither a token nor a sentence"),
        ("2-2\t29-30", "2-Feb\t29-30", "have become a date"),
        ("2-2\t29-30", "2-2\t02/09/2030", "have become a date"),
        ("2-2\t29-30\t", "2-2;29-30;", "separated by commas or semicolons"),
        ("2-2\t29-30", '"2-2"\t"29-30"', "its cells are in quotes"),
        ("2-1\t27-28", "2-1\t999999999-999999999", "the limit `gaps`"),
    ],
)
def test_damage_is_refused(write, refusal, old, new, message):
    assert message in refusal(write("d.tsv", SAMPLE.replace(old, new)))
