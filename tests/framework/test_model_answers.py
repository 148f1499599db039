import random

import pytest

from spanbench import ConfigError
from spanbench.framework.input.aligner.quotes import locate
from spanbench.framework.input.aligner.search import TextSearch
from spanbench.framework.input.answers import remarks
from spanbench.framework.input.answers.reading import AnswerRules, read_answer
from spanbench.framework.model import Quote

TEXT = "Ann Lee flew to New York, and saw Bob there."
RIGHT = [(0, 7, "PER"), (16, 24, "LOC")]
LIST = '[{"text": "Ann Lee", "label": "PER"}, {"text": "New York", "label": "LOC"}]'
TAGGED = "<PER>Ann Lee</PER> flew to <LOC>New York</LOC>, and saw Bob there."


def read(answer, text=TEXT, **rules):
    layer = read_answer(answer, text, AnswerRules(**rules))
    found = [(m.covered(text), m.label) if m.is_invented else m[:3] for m in layer.mentions]
    return found if layer.answered else None, [kind for kind, _ in layer.notes]


@pytest.mark.parametrize(
    "answer",
    [
        LIST,
        '{"entities": [{"entity": "Ann Lee", "type": "PER"}, {"Name": "New York", "Entity Type": "LOC"}]}',
        '[{"word": "Ann Lee", "entity": "PER", "start": 3}, {"mention": "New York", "category": "LOC"}]',
        '{"PER": ["Ann Lee"], "LOC": ["New York"], "ORG": []}',
        '{"reasoning": "Two names.", "entities": {"PER": "Ann Lee", "LOC": [{"text": "New York"}]}}',
        '{"Ann Lee": "PER", "New York": "LOC"}',
        '[["Ann Lee", "PER"], ["LOC", "New York"]]',
        "[('Ann Lee', 'PER'), ('New York', 'LOC')]",
        '{"text": "Ann Lee", "label": "PER"}\n{"text": "New York", "label": "LOC"}',
        f"Sure [1]! Here they are: {LIST} I would give [] if there were none.",
        f"```json\n{LIST}\n```\nAnything else?",
        f'<think>Perhaps {{"PER": ["Bob"]}}</think>\n<answer>{LIST}</answer>',
        "[{text: 'Ann Lee', label: 'PER',}, {'text': 'New York' 'label': 'LOC'},]",
        LIST[:-1] + ', {"text": "Bo',
        '{"PER": ["Ann Lee"], "LOC": ["New York", "Bo',
        {"PER": ["Ann Lee"], "LOC": ["New York"]},
        TAGGED,
        '{"output": "' + TAGGED + '"}',
        "And here is the text, as you asked. " * 30 + TAGGED + " I hope that this helps." * 30,
        "```html\n<p><span class='PER'>Ann  Lee </span>flew to <span class=LOC>New York</span> , and saw <b>Bob</b>",
        '<entity type="PER">Ann Lee</entity> went to <entity type="LOC">new york</entity> and met Bob.',
        "[Ann Lee](PER) flew to [New York](LOC), and saw [1] Bob there.",
        "<LOC>New York</LOC> is where <PER>Ann Lee</PER> flew.",
    ],
)
def test_every_form_gives_the_same_mentions(answer):
    assert read(answer)[0] == RIGHT


@pytest.mark.parametrize(
    ("marks", "answer"),
    [
        (None, "@@Ann Lee## flew to New York, and saw Bob there."),
        ("@@…##", "@@Ann Lee## flew to New York, and saw Bob there."),
        ("**{text}**", "**Ann Lee** flew to New York, and saw Bob there."),
        ("[{text} | {label}]", "[Ann Lee | per] flew to New York, and saw Bob there."),
        ("{LABEL: ...}", "{PER: Ann Lee} flew to New York, and saw Bob there."),
    ],
)
def test_named_marks(marks, answer):
    assert read(answer, marks=marks, labels=("PER",))[0] == RIGHT[:1]


def test_marks_that_cannot_be_used_are_refused():
    with pytest.raises(ConfigError, match="cannot be used"):
        AnswerRules(marks="@@")


def test_marks_nest_and_the_texts_own_stay_text():
    text = "the <i>Bank of China</i> [2] see [a](b)"
    assert read("the <i><ORG>Bank of <LOC>China</LOC></ORG></i> [2] see [a](b)", text)[0] == [
        (7, 20, "ORG"),
        (15, 20, "LOC"),
    ]
    assert read("the <i>[Bank of [China](LOC)</i> [2]](ORG) see [a](b)", text)[0] == [(7, 28, "ORG"), (15, 20, "LOC")]


def test_a_mark_keeps_its_occurrence():
    assert read("Here: pain, then <p1>pain</p1> again", "pain, then pain again")[0] == [(11, 15, "p1")]


@pytest.mark.parametrize("answer", ["[]", "{}", '{"entities": []}', "None.", "No named entities found.", TEXT + " (-)"])
def test_an_answer_may_find_nothing(answer):
    assert read(answer)[0] == []


@pytest.mark.parametrize(
    "answer", ["", None, "I cannot help with that.", '{"error": "busy"}', f"<think>{LIST}", '[{"text": "An', "[" * 9999]
)
def test_an_answer_that_cannot_be_parsed_is_no_answer(answer):
    found, notes = read(answer)
    assert found is None
    assert remarks.UNPARSABLE in notes


@pytest.mark.parametrize("answer", [LIST[:-1], '[{"text": "An', "<think>Well", "<PER>Ann Lee</PER> flew to <LOC>New"])
def test_an_answer_that_is_cut_off_is_counted(answer):
    assert read(answer)[1].count(remarks.CUT_OFF) == 1


def test_invented_strings_and_other_labels_are_kept_and_counted():
    found, notes = read('{"PER": ["Carl", "Carl"], "CITY": ["New York"]}', labels=("PER", "LOC"))
    assert found == [("Carl", "PER"), (16, 24, "CITY")]
    assert notes.count(remarks.BY_REASON["not in the text: "]) == notes.count(remarks.OTHER_LABEL) == 1
    assert read("Ann Lee flew to <LOC>Paris</LOC>, and saw Bob there.")[0] == [("Paris", "LOC")]


@pytest.mark.parametrize(
    ("text", "strings", "expected"),
    [
        ("pain, pain", ["pain", "pain", "pain"], [0, 6, None]),
        ("the hen, he", ["he", "he"], [9, 1]),
        ("New York and York", ["York", "New York"], [13, 0]),
        ("New York", ["York", "New York"], [4, 0]),
        ("Aspirin, aspirin", ["aspirin", "aspirin"], [9, 0]),
        ("a virus in the US", ["us"], [15]),
        ("in Sa\u0303o  Paulo ’s", ["sao paulo's"], [3]),
        ("a car tire", ["art"], [None]),
        ("takes metformin daily", ["metfromin"], [6]),
        ("takes metformin daily", ["methadone"], [None]),
        ("the BRCA1 gene", ["BRCA2"], [None]),
        ("kinase, kinases", ["kinases", "kinases"], [8, None]),
        ("我在北京大学", ["北京"], [2]),
        ("\ud800 😀 a", ["a"], [4]),
    ],
)
def test_where_listed_strings_go(text, strings, expected):
    assert [None if m.is_invented else m.begin for m in locate(map(Quote, strings), text)] == expected


def test_doubts_are_told():
    reasons = [m.reason for m in locate(map(Quote, ["a", "b", "tumor", "C"]), "a a b tumour, c")]
    assert reasons == [
        "one of several places of: a",
        "",
        "approximate place of: tumor",
        "other case, spacing or accents than: C",
    ]


def test_a_string_may_mark_all_its_occurrences():
    found = read('{"P": ["pain", "pain", "ache"]}', "pain in Spain, pain", all_occurrences=True)[0]
    assert found == [("ache", "P"), (0, 4, "P"), (15, 19, "P")]


@pytest.mark.slow
def test_no_damage_raises_or_leaves_the_text():
    chance = random.Random(1)
    for _ in range(1500):
        answer = list(chance.choice([LIST, TAGGED, "[Ann Lee](PER) flew to @@New York##", '{"a": {"b": ["Bob", 1]}}']))
        for _ in range(chance.randrange(1, 6)):
            at = chance.randrange(len(answer) + 1)
            answer[at : at + chance.randrange(4)] = chance.choice(["", *"[]{}<>\"',:\\ \n\0é\u0301", "```"])
        for mention in read_answer("".join(answer), TEXT, AnswerRules()).mentions:
            assert mention.is_invented or 0 <= mention.begin < mention.end <= len(TEXT)


def test_ruling_guesses_out_changes_no_place(monkeypatch):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcd", k=chance.randint(2, 9))) for _ in range(300)]
    strings = ["".join(chance.choices("abcd ", k=chance.randint(5, 14))) for _ in range(300)]
    places = TextSearch(" ".join(words)).approximate(strings)
    monkeypatch.setattr(TextSearch, "_likely", lambda self, key, guesses, edits: guesses)
    assert places == TextSearch(" ".join(words)).approximate(strings) and sum(map(bool, places.values())) > 50
