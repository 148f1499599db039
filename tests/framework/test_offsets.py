"""Offsets that do not fit, end to end: each cause, in each format, through `inspect` and `score`."""

import pytest

from spanbench.framework.input.units import Unit, converter

NAMES = ("BRCA1", "TP53", "kinase", "EGFR")
TITLE, ABSTRACT = "On BRCA1 in cells.", "We saw TP53 bind a kinase and then EGFR, all in the one long afternoon."
FORMATS = ("brat", "pubtator", "jsonl")


def located(text):
    return [(text.index(name), text.index(name) + len(name), name) for name in NAMES]


def in_units(text, encoding, width):
    def size(end):
        return len(text[:end].encode(encoding)) // width

    return [(size(begin), size(end), name) for begin, end, name in located(text)]


def faulty(cause):
    """A text, its mentions as a tool with this fault would give them, and the index of the first wrong one."""
    plain = f"{TITLE}\n{ABSTRACT}"
    if cause == "bytes":
        text = plain.replace("We saw", "Wé såw")
        return text, in_units(text, "utf-8", 1), 1
    if cause == "UTF-16":
        text = plain.replace("We saw", "We 🧬 saw")
        return text, in_units(text, "utf-16-le", 2), 1
    if cause == "CRLF":
        return plain.replace("\n", "\r\n"), located(plain), 1
    if cause == "CRLF lost":
        return plain, located(plain.replace("\n", "\r\n")), 1
    if cause == "byte-order mark":
        return "\ufeff" + plain, located(plain), 0
    if cause == "byte-order mark lost":
        return plain, located("\ufeff" + plain), 0
    if cause == "inclusive":
        return plain, [(begin, end - 1, name) for begin, end, name in located(plain)], 0
    shift = len(TITLE) + 1
    return plain, [(b - shift, e - shift, name) if b > shift else (b, e, name) for b, e, name in located(plain)], 1


@pytest.fixture
def corpus(write):
    def make(format, text, mentions, name="c"):
        """The corpus, the file that an error should name, and the line of each mention there."""
        if format == "brat":
            write(f"{name}/d7.txt", text)
            lines = (f"T{n}\tGENE {begin} {end}\t{stated}\n" for n, (begin, end, stated) in enumerate(mentions, 1))
            file = write(f"{name}/d7.ann", "".join(lines))
            return file.parent, file, range(1, len(mentions) + 1)
        if format == "pubtator":
            title, _, abstract = text.replace("\r\n", " \n").partition("\n")
            lines = (f"d7\t{begin}\t{end}\t{stated}\tGENE\n" for begin, end, stated in mentions)
            file = write(f"{name}.txt", f"d7|t|{title}\nd7|a|{abstract}\n{''.join(lines)}")
            return file, file, range(3, len(mentions) + 3)
        spans = [{"start": begin, "end": end, "label": "GENE", "text": stated} for begin, end, stated in mentions]
        file = write(f"{name}.jsonl", [{"id": "d7", "text": text, "spans": spans}])
        return file, file, [1] * len(mentions)

    return make


REMEDIES = {
    "bytes": "count UTF-8 bytes. Convert",
    "UTF-16": "count UTF-16 units, as Java and JavaScript do. Convert",
    "CRLF": "the text has CRLF. Save the text with LF",
    "CRLF lost": "CRLF line end",
    "byte-order mark": "byte-order mark that starts the text. Save",
    "byte-order mark lost": "lost a byte-order mark. Subtract 1",
    "inclusive": "inclusive. Add 1",
    "passage": "relative to a passage, line or sentence. Add",
}
# PubTator's own readers take bytes, and its text has no line ends.
FAULTS = [(f, cause) for f in FORMATS for cause in REMEDIES if f != "pubtator" or cause not in ("bytes", "CRLF")]


@pytest.mark.slow
@pytest.mark.parametrize(("format", "cause"), FAULTS)
def test_the_cause_is_named_with_file_line_and_remedy(cli, corpus, format, cause):
    text, mentions, first = faulty(cause)
    bad, file, lines = corpus(format, text, mentions)
    good, _, _ = corpus(format, text, located(text), "good")
    inspected = cli("inspect", bad)
    assert "mentions: 4" in inspected.stdout
    for outcome in (inspected, cli("score", bad, good), cli("score", good, bad)):
        assert outcome.status == 2
        assert f"error: {file}:{lines[first]}: document d7 " in outcome.stderr
        assert REMEDIES[cause] in outcome.stderr.partition("hint: Likely cause: ")[2]
    trusted = cli("score", good, bad, "--trust-offsets", "--json")
    assert trusted.totals["strict"] == (first, 4 - first, 4 - first)
    assert f"the offsets are used: {4 - first}" in trusted.stderr and REMEDIES[cause] in trusted.stderr


def test_pubtator_in_bytes_is_converted_and_noted(cli, corpus):
    text, mentions, _ = faulty("bytes")
    outcome = cli("score", corpus("jsonl", text, located(text))[0], corpus("pubtator", text, mentions)[0], "--json")
    assert outcome.totals["strict"] == (4, 0, 0) and "UTF-8 bytes, converted: 1" in outcome.stderr


def test_pubtator_saved_with_crlf_and_a_mark_needs_no_remedy(cli, corpus, write):
    text = f"{TITLE}\n{ABSTRACT}"
    clean, _, _ = corpus("pubtator", text, located(text))
    saved = write("saved.txt", "\ufeff" + clean.read_text().replace("\n", "\r\n"))
    assert cli("score", clean, saved, "--json").totals["strict"] == (4, 0, 0)


@pytest.mark.parametrize("format", ["brat", "jsonl"])
def test_passage_relative_offsets_in_a_text_of_one_line(cli, corpus, format):
    text, mentions, _ = faulty("passage")
    assert REMEDIES["passage"] in cli("inspect", corpus(format, text.replace("\n", " "), mentions)[0]).stderr


@pytest.mark.parametrize("format", FORMATS)
def test_a_span_pushed_past_the_end_is_an_error_even_when_trusted(cli, corpus, format):
    text = f"{TITLE}\n🧬🧬 TP53, a kinase and EGFR"
    path, file, lines = corpus(format, text, in_units(text, "utf-16-le", 2))
    for flags in ([], ["--trust-offsets"]):
        outcome = cli("inspect", path, *flags)
        assert outcome.status == 2 and "mentions: 4" in outcome.stdout
        assert f"{file}:{lines[3]}:" in outcome.stderr and "outside the text" in outcome.stderr
        assert REMEDIES["UTF-16"] in outcome.stderr


@pytest.mark.parametrize("format", FORMATS)
def test_no_cause_is_made_up(cli, corpus, format):
    text = f"{TITLE}\n{ABSTRACT}"
    outcome = cli("inspect", corpus(format, text, [(b, e, "insulin") for b, e, _ in located(text)])[0])
    assert outcome.status == 2 and "Likely cause" not in outcome.stderr and "--trust-offsets" in outcome.stderr


@pytest.mark.slow
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("slips", "total", "status"), [(1, 101, 0), (1, 100, 2), (7, 701, 0), (7, 700, 2)])
def test_slips_are_a_note_under_one_percent_and_an_error_from_there(cli, corpus, format, slips, total, status):
    mentions = [(4 * n, 4 * n + 3, "xyz" if n < slips else "abc") for n in range(total)]
    path, _, _ = corpus(format, "abc " * total, mentions)
    good, _, _ = corpus(format, "abc " * total, [(0, 3, "abc")], "good")
    for outcome in (cli("inspect", path), cli("score", good, path, "--match", "strict")):
        assert outcome.status == status
        assert (f"{slips} of {total} mentions" if status else f"the offsets are used: {slips} (") in outcome.stderr
    assert cli("inspect", path, "--trust-offsets").status == 0


@pytest.mark.parametrize("format", FORMATS)
def test_cosmetic_differences_are_never_an_error(cli, corpus, format):
    mentions = [(0, 6, "medico"), (7, 12, "TNF-alpha"), (13, 17, "il2"), (18, 21, "5+/-1")]
    outcome = cli("inspect", corpus(format, "Médico TNF-α IL 2 5±1", mentions)[0])
    assert outcome.status == 0 and "accents or a stand-in: 4" in outcome.stderr


@pytest.mark.parametrize("text", ["", " ", "a", " a  bc d ", "a\tb\xa0c \u2028β\x1fd\u200be"])
def test_offsets_that_skip_white_space_skip_every_kind(text):
    kept = [at for at, character in enumerate(text) if not character.isspace()]
    convert = converter(Unit.NON_SPACE, text)
    for begin in range(-1, len(kept) + 2):
        for end in range(-1, len(kept) + 2):
            assert convert(begin, end) == ((kept[begin], kept[end - 1] + 1) if 0 <= begin < end <= len(kept) else None)


@pytest.mark.parametrize(("begin", "is_blamed"), [(1, False), (9, True)])
def test_only_a_crlf_before_a_cut_word_is_blamed(cli, write, begin, is_blamed):
    file = write("c.jsonl", [{"text": "kinase\r\nkinase", "spans": [[begin, begin + 3, "X"]]}])
    notes = cli("score", file, file).stderr
    assert "spans that cut a word" in notes and ("CRLF line ends" in notes) == is_blamed
