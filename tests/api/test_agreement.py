"""Agreement between annotators."""

import csv
import json
import random
from itertools import combinations, permutations

import pytest

import spanbench
from spanbench import ConfigError, CorpusError

TEXT = "Ada met Bob Lee"
ADA, BOB, BOB_LEE = [0, 3, "PER"], [8, 11, "PER"], [8, 15, "PER"]
# Of 12 characters, both mark 6 and only `ann` 3 more: kappa is (9/12 - 1/2) / (1 - 1/2).
WORK = {"ann": [ADA, BOB_LEE], "bob": [ADA, BOB]}


def record(*spans, id="d1", text=TEXT, **more):
    return {"id": id, "text": text, "spans": list(spans), **more}


def agreement(*sources, **options):
    return spanbench.agree(*sources, **options).sections["agreement"]


def pairs(content, *keys):
    return {(row["a"], row["b"]): tuple(row[key] for key in keys) for row in content["pairs"]}


def brat(spans):
    return "".join(f"T{n}\t{label} {b} {e}\t{TEXT[b:e]}\n" for n, (b, e, label) in enumerate(spans, 1))


@pytest.mark.parametrize("one_path", [True, False])
def test_the_reference_figures(data, cli, one_path):
    root = data / "agreement"
    paths = [root] if one_path else [root / name for name in ("Lisa", "Maria", "Max", "Peter")]
    found = cli("agree", *paths, "--json").json["agreement"]
    assert {
        pair: (n, round(f1, 4), round(k, 4)) for pair, (n, f1, k) in pairs(found, "shared", "f1", "kappa").items()
    } == {
        ("Lisa", "Maria"): (382, 0.9455, 0.9767),
        ("Lisa", "Max"): (333, 0.8740, 0.9918),
        ("Lisa", "Peter"): (386, 0.9590, 0.9807),
        ("Maria", "Max"): (311, 0.8163, 0.9687),
        ("Maria", "Peter"): (366, 0.9093, 0.9586),
        ("Max", "Peter"): (318, 0.8379, 0.9726),
    }
    assert (round(found["mean_f1"], 4), round(found["alpha"], 4)) == (0.8904, 0.9748)


def brat_folders(write):
    members = {f"project/{name}/d1.txt": TEXT for name in WORK} | {"project/annotation.conf": "[entities]\nPER\n"}
    members |= {f"project/{name}/d1.ann": brat(spans) for name, spans in WORK.items()}
    # A text with no .ann file is not finished.
    members |= {"project/ann/d2.txt": TEXT, "project/ann/d2.ann": brat([ADA]), "project/bob/d2.txt": TEXT}
    return write("brat.zip", members)


def inception(format):
    def content(spans):
        if format == "conll":
            return f"Ada B-PER\nmet O\nBob B-PER\nLee {'I-PER' if BOB_LEE in spans else 'O'}\n"
        if format == "tsv":
            last = ["PER[1]"] * 2 if BOB_LEE in spans else ["PER", "_"]
            rows = f"1-1\t0-3\tAda\tPER\n1-2\t4-7\tmet\t_\n1-3\t8-11\tBob\t{last[0]}\n1-4\t12-15\tLee\t{last[1]}\n"
            return f"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|value\n\n#Text={TEXT}\n{rows}"
        cas = spanbench.new_cas(TEXT)
        for begin, end, label in spans:
            cas.add(cas.typesystem.get_type("spanbench.Mention")(begin=begin, end=end, label=label))
        return cas

    def export(write):
        work = [("d1", name, spans, "FINISHED") for name, spans in WORK.items()]
        work += [("d2", "ann", [ADA, BOB], "FINISHED"), ("d2", "bob", [BOB_LEE], "IN_PROGRESS")]
        work += [("d1", "admin", [BOB], "IN_PROGRESS"), ("d1", "CURATION_USER", [BOB], None)]
        members = {}
        for document, user, spans, _ in [*work, ("d1", "INITIAL_CAS", [], None)]:
            folder, own = f"{'curation' if user == 'CURATION_USER' else 'annotation'}/{document}.txt", content(spans)
            if format == "xmi":
                inner = {f"{user}.xmi": own.to_xmi(), "TypeSystem.xml": own.typesystem.to_xml()}
                members[f"{folder}/inception-document{len(members)}.zip"] = inner
            else:
                members[f"{folder}/{user}.{format}"] = own
        states = [
            {"name": f"{document}.txt", "user": user, "state": state} for document, user, _, state in work if state
        ]
        return write("p.zip", members | {"exportedproject.json": json.dumps({"annotation_documents": states})})

    return export


def label_studio(write):
    def answer(number, name, spans, **more):
        values = [{"start": b, "end": e, "text": TEXT[b:e], "labels": [label]} for b, e, label in spans]
        result = [{"type": "labels", "value": value} for value in values]
        return {"completed_by": {"id": number, "email": name}, "result": result, **more}

    both = [answer(number, *work) for number, work in enumerate(WORK.items(), 1)]
    one = [answer(1, "ann", [ADA]), answer(2, "bob", [], was_cancelled=True)]
    model = [{"model_version": "v1", "result": both[0]["result"]}]
    tasks = [
        {"id": n, "data": {"text": TEXT}, "annotations": own, "predictions": model} for n, own in enumerate([both, one])
    ]
    return write("export.json", json.dumps(tasks))


def doccano(write):
    lines = {
        n: json.dumps({"id": 1, "text": TEXT, "label": s, "Comments": []}) for n, s in {**WORK, "admin": []}.items()
    }
    return write("export.zip", {f"{name}.jsonl": line for name, line in lines.items()})


def old_doccano(write):
    spans = [{"start_offset": b, "end_offset": e, "label": x, "user": n} for n, own in WORK.items() for b, e, x in own]
    return write("export.jsonl", [{"id": 1, "text": TEXT, "annotations": spans}])


def prodigy_lines():
    spans = {name: [{"start": b, "end": e, "label": x} for b, e, x in own] for name, own in WORK.items()}
    return [{"text": TEXT, "spans": own, "_input_hash": 7, "_annotator_id": name} for name, own in spans.items()]


def files_in_a_folder(write):
    for name, spans in WORK.items():
        path = write(f"all/{name}.conll", f"Ada B-PER\nmet O\nBob B-PER\nLee {'I-PER' if BOB_LEE in spans else 'O'}\n")
    return path.parent


def json_in_folders(write):
    for name, spans in WORK.items():
        path = write(f"all/{name}/d1.jsonl", [record(*spans)])
    return path.parent.parent


EXPORTS = {
    "brat": brat_folders,
    **{f"inception-{format}": inception(format) for format in ("xmi", "conll", "tsv")},
    "label-studio": label_studio,
    "doccano": doccano,
    "old-doccano": old_doccano,
    "prodigy": lambda write: write("export.jsonl", prodigy_lines()),
    "prodigy-objects": lambda write: prodigy_lines(),
    "files": files_in_a_folder,
    "folders": json_in_folders,
    "mapping": lambda write: {name: [record(*spans)] for name, spans in WORK.items()},
}


@pytest.mark.parametrize("export", EXPORTS)
def test_one_source_that_holds_several(write, export):
    results = spanbench.agree(EXPORTS[export](write))
    assert pairs(results.sections["agreement"], "f1", "kappa", "documents") == {("ann", "bob"): (0.5, 0.5, 1)}
    # All are read, so no note may say that somebody was passed over.
    assert [note for note in results.notes if "other" in note or "is read" in note] == []


def test_of_two_projects_it_is_said_whose_work_is_read(write):
    project = inception("conll")(write)
    assert any("only CURATION_USER is read" in note for note in spanbench.agree(project, project).notes)


def test_who_is_left_out_of_an_export_is_named(write):
    assert "members who marked nothing, left out: 1 (admin)" in spanbench.agree(doccano(write)).notes
    project = inception("conll")(write)
    notes = "\n".join(spanbench.agree(project).notes)
    assert "no finished document, left out unless --with unfinished=true: 1 (admin)" in notes
    assert "curated version" in notes
    assert agreement(project, options={"unfinished": True})["annotators"] == ["admin", "ann", "bob"]
    assert agreement(project, options={"unfinished": True}, annotator=["bob", "admin"])["annotators"] == [
        "bob",
        "admin",
    ]


@pytest.mark.parametrize(
    ("options", "f1", "places"),
    [
        ({}, 0.5, 1),
        ({"match": "sloppy"}, 1, 0),
        ({"match": "partial"}, 0.75, 1),
        ({"match": "iou:threshold=0.4"}, 1, 0),
        ({"match": lambda one, other: one.begin == other.begin}, 1, 0),
        ({"level": "token"}, 0.8, 1),
        ({"level": "character"}, 0.8, 1),
    ],
)
def test_any_matcher_and_level(options, f1, places):
    found = agreement([record(*WORK["ann"])], [record(*WORK["bob"])], **options)
    assert pairs(found, "f1", "kappa") == {("annotator1", "annotator2"): (f1, 0.5)}
    assert len(found["disagreements"]) == places


def test_identifiers_attributes_and_relations_are_compared_and_shown(write):
    ann = write("ann.pubtator", f"1|t|{TEXT}\n1\t0\t3\tAda\tPER\t5\n1\t8\t11\tBob\tPER\t6\n1\tknows\t5\t6\n")
    bob = write(
        "bob.pubtator", f"1|t|{TEXT}\n1\t0\t3\tAda\tPER\t5\n1\t8\t11\tBob\tPER\t7\n1\tknows\t5\t6\n1\tknows\t5\t7\n"
    )
    found = {level: agreement(ann, bob, level=level) for level in ("mention", "concept", "document", "relation")}
    assert [own["mean_f1"] for own in found.values()] == [1, 0.5, 0.5, pytest.approx(2 / 3)]
    assert [own["alpha"] for own in found.values()] == [1, 1, None, None]
    for level in ("concept", "document"):
        [place] = found[level]["disagreements"]
        assert [mention["ids"] for own in place["mentions"].values() for mention in own] == [["6"], ["7"]]
    assert found["relation"]["disagreements"][0]["mentions"]["bob"][0]["text"] == "5 → 7"
    for name, more in (("a", "A1\tNegated T1\n"), ("b", "")):
        write(f"{name}/d.txt", TEXT), write(f"{name}/d.ann", brat([ADA, BOB]) + more)
    assert agreement("a", "b", attribute="Negated")["mean_f1"] == 0.5


def test_each_pair_has_its_own_documents():
    ann = [record(ADA), record(ADA, id="d4")]
    bob = [record(ADA), record(BOB, id="d2")]
    cy = [record(ADA, BOB, id="d2")]
    results = spanbench.agree({"ann": ann, "bob": bob, "cy": cy})
    found = results.sections["agreement"]
    assert pairs(found, "f1", "documents") == {("ann", "bob"): (1, 1), ("bob", "cy"): (pytest.approx(2 / 3), 1)}
    assert found["mean_f1"] == pytest.approx(5 / 6)
    assert {row["document"]: row["mean_f1"] for row in found["documents"]} == {"d1": 1, "d2": pytest.approx(2 / 3)}
    assert "pairs with no document in common, left out: 1 (ann and cy)" in results.notes
    assert "documents that fewer than two annotators finished, left out: 1 (d4)" in results.notes


def test_a_document_with_no_mention_is_finished_unless_told_otherwise():
    work = {"ann": [record(ADA), record(ADA, id="d2")], "bob": [record(ADA), record(id="d2")]}
    results = spanbench.agree(work)
    assert results.sections["agreement"]["mean_f1"] == pytest.approx(2 / 3)
    assert any(note.startswith("bob: ") and "--skip-empty: 1 (d2)" in note for note in results.notes)
    assert agreement(work, skip_empty=True)["mean_f1"] == 1


def test_labels():
    work = {"ann": [record(ADA, [8, 11, "ORG"])], "bob": [record(ADA)], "cy": [record(ADA)]}
    results = spanbench.agree(work)
    by_label = {row["label"]: row for row in results.sections["agreement"]["labels"]}
    assert (by_label["PER"]["mean_f1"], by_label["PER"]["alpha"], by_label["ORG"]["mean_f1"]) == (1, 1, 0)
    assert pairs(by_label["ORG"], "only_a") == {("ann", "bob"): (1,), ("ann", "cy"): (1,)}
    assert any("--map: 1 (ORG, by ann)" in note for note in results.notes)
    assert agreement(work, only=["PER"])["alpha"] == 1
    renamed = [record([0, 3, "Person"])], [record(ADA)]
    assert agreement(*renamed, map={"Person": "PER"})["alpha"] == agreement(*renamed, ignore_labels=True)["alpha"] == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_figures_follow_their_definitions(seed):
    """With nested mentions and unfinished documents. F1 is that of `score`."""
    chance, text = random.Random(seed), "ab cde f ghij kl"

    def spans():
        return [[b, b + chance.randint(1, 5), chance.choice("XY")] for b in chance.sample(range(11), 3)]

    def ratings(own):
        covering = [sorted((b - e, b, x) for b, e, x in own if b <= at < e) for at, c in enumerate(text) if c != " "]
        return [found[0][2] if found else None for found in covering]

    work = {name: {id: spans() for id in ["0", *chance.sample("1234", 2)]} for name in "abc"}
    found = agreement(
        {n: [record(*own, id=id, text=text) for id, own in w.items()] for n, w in work.items()}, match="sloppy"
    )
    for (a, b), row in zip(combinations(work, 2), found["pairs"], strict=True):
        ids = sorted(work[a].keys() & work[b].keys())
        sides = ([record(*work[name][id], id=id, text=text) for id in ids] for name in (a, b))
        assert row["f1"] == spanbench.score(*sides, match="sloppy").get().f1
        first, second = ([rating for id in ids for rating in ratings(work[name][id])] for name in (a, b))
        observed = sum(x == y for x, y in zip(first, second, strict=True)) / len(first)
        expected = sum(x == y for x in first for y in second) / len(first) ** 2
        assert row["kappa"] == pytest.approx((observed - expected) / (1 - expected))
    by_document = [[ratings(own[id]) for own in work.values() if id in own] for id in "01234"]
    units = [unit for columns in by_document if len(columns) > 1 for unit in zip(*columns, strict=True)]
    values = [value for unit in units for value in unit]
    observed = sum((x != y) / (len(unit) - 1) for unit in units for x, y in permutations(unit, 2)) / len(values)
    expected = sum(x != y for x, y in permutations(values, 2)) / (len(values) * (len(values) - 1))
    assert found["alpha"] == pytest.approx(1 - observed / expected)


def test_without_texts_there_is_no_kappa(write):
    for name, spans in WORK.items():
        write(f"{name}/d1.ann", brat(spans))
    results = spanbench.agree("ann", "bob")
    assert pairs(results.sections["agreement"], "f1", "kappa") == {("ann", "bob"): (0.5, None)}
    assert "document d1 has no text, so there is neither kappa nor alpha" in results.notes
    write("bob/d1.txt", TEXT)
    assert pairs(agreement("ann", "bob"), "kappa") == {("ann", "bob"): (0.5,)}


def test_the_disagreements_side_by_side(write, cli, tmp_path):
    write("ann.jsonl", [record(ADA, BOB_LEE), record(ADA, id="d2", text="=A1 sang")])
    write("text.jsonl", [record(ADA, BOB), record(id="d2", text="=A1 sang")])
    write("gold.jsonl", [record(ADA, BOB)])
    assert cli("agree", "ann.jsonl", "text.jsonl", "gold.jsonl", "--disagreements", "out.csv").status == 0
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines())) == [
        ["document", "begin", "end", "before", "text", "after", "by ann", "by text", "by gold.jsonl"],
        ["d1", "8", "15", "Ada met ", "Bob Lee", "", "Bob Lee [PER]", "Bob [PER]", "Bob [PER]"],
        ["d2", "0", "3", "", "'=A1", " sang", "'=A1 [PER]", "(none)", "(not finished)"],
    ]
    before = (tmp_path / "ann.jsonl").read_bytes()
    assert cli("agree", "ann.jsonl", "text.jsonl", "--disagreements", "ann.jsonl").status == 2
    assert (tmp_path / "ann.jsonl").read_bytes() == before


def test_every_output_has_it(write, cli, tmp_path):
    export = label_studio(write)
    latex = cli("agree", export, "--table", "latex").stdout
    assert "ann & bob & 0.5000 & 0.5000" in " ".join(latex.split())
    assert spanbench.table(write("stored.json", cli("agree", export, "--json").stdout), "latex") == latex
    rows = list(csv.DictReader(cli("agree", export, "--table", "csv").stdout.splitlines()))
    assert {row["record"] for row in rows} == {"agreement", "agreement_pair", "agreement_document", "disagreement"}
    for flags, quoted in ([], True), (["--no-texts"], False):
        assert cli("agree", export, "--report", "page.html", *flags).status == 0
        page = (tmp_path / "page.html").read_text("utf-8")
        assert "Agreement of all annotators" in page
        assert ("Bob Lee" in page) == quoted


@pytest.mark.parametrize(
    ("sources", "options", "error", "message"),
    [
        ([], {}, ConfigError, "two annotators"),
        ([[record(ADA)]], {}, CorpusError, "does not hold the work of two"),
        ([[record(ADA)], [record(ADA, id="d2")]], {}, CorpusError, "have finished the same document"),
        ([[record(ADA)], [record(ADA, text="Ada left")]], {}, CorpusError, "text differs(.|\n)*first annotator"),
        ([[record(ADA)], [record(ADA)]], {"match": "strict,sloppy"}, ConfigError, "one matcher at a time"),
        ([[record(ADA)], [record(ADA)]], {"annotator": ["anotator1"]}, ConfigError, "Did you mean 'annotator1'"),
        ([[record(ADA)], [record(ADA)]], {"level": "relation"}, CorpusError, "no annotator has a relation"),
    ],
)
def test_refusals(sources, options, error, message):
    with pytest.raises(error, match=message):
        spanbench.agree(*sources, **options)


def test_the_parts_of_one_annotators_work_are_not_taken_for_annotators(write, cli):
    write("one/d1.txt", TEXT), write("one/d1.ann", brat([ADA]))
    write("members.zip", {f"{n}.jsonl": json.dumps(record(*s)) for n, s in {"ann": [ADA], "admin": []}.items()})
    tags = "Ada B-PER\n"
    write("p.zip", {"annotation/d.txt/ann.conll": tags, "curation/d.txt/CURATION_USER.conll": tags})
    for path in ("one", "members.zip", "p.zip"):
        outcome = cli("agree", path)
        assert (outcome.status, "does not hold the work of two annotators" in outcome.stderr) == (2, True)
