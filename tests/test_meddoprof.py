"""The replacement of the MEDDOPROF scorer, against that scorer's own answers."""

import json
import re
import shutil

import pytest

import spanbench

GOLD = "filename\ttext\tspan\tcode\nd1\tmédico\t0 6\t0110\nd1\tcabo, 1º\t10 18\t2211.10\nd2\tparo\t3 7\tSCTID: 1\n"
CODES = '"code"\t"label"\n"0110"\t"a"\n"2211.10"\t"b\nc"\n"2211.1"\t"d"\n"SCTID: 1"\t"e"\n'


def headline(stdout):
    return [float(value) for value in re.findall(r"Micro-average \S+ = (\S+)", stdout)]


@pytest.mark.parametrize("index", range(40))
def test_official_case(cli, reference_cases, monkeypatch, index):
    path = sorted(reference_cases.glob("meddoprof/*/case.json"))[index]
    case = json.loads(path.read_text("utf-8"))
    want, official = case["want"], case["official"]
    monkeypatch.chdir(path.parent)
    outcome = cli("meddoprof", *case["args"])
    if "error" in want:
        assert (outcome.status, outcome.stdout) == (2, "")
        assert want["error"] in outcome.stderr
        return
    assert headline(outcome.stdout) == [want["precision"], want["recall"], want["f1"]]
    if "stdout" in want:
        assert outcome.stdout.encode() == (path.parent / want["stdout"]).read_bytes()
    if "official_fault" not in case:
        assert "official scorer" not in outcome.stderr
    elif "exit_code" in official:
        assert "the official scorer would stop with an error, since" in outcome.stderr
    else:
        figures = "precision {precision:.3f}, recall {recall:.3f} and F-score {f1:.3f}".format(**official)
        assert f"the official scorer would give {figures}, since" in outcome.stderr
    assert "less tolerantly" not in outcome.stderr


def test_brat_by_the_official_rules(cli, write):
    write("gold/a.ann", "T1\tACTIVIDAD 0 4\tcaza\nT2\tPROFESION 5 9\tjuez\nT3\tPACIENTE 5 9\tjuez\n")
    write("gold/b.ann", "")
    write("pred/run/a.ann", "T1\tACTIVIDAD 0 4\twrong\n\nT2\t- - -\t-\nT3\tPROFESION 9 5\t\nT4\tPROFESION 7 7\t\n")
    write("pred/z.ann", "T1\tPROFESION 0 1\tx\n")
    outcome = cli("meddoprof", "--gs", "gold", "--pred_path", "pred", "--subtask", "ner")
    assert headline(outcome.stdout) == [0.333, 0.5, 0.4]
    assert "a.ann\t\t0.333\n" in outcome.stdout
    assert outcome.stdout.count("b.ann\t\tnan\n") == 3
    for said in ("dropped: 1 (PACIENTE)", "dropped: 1 (-)", "skipped: 1 (z)", "blank line"):
        assert said in outcome.stderr


@pytest.mark.parametrize(
    "saved",
    [
        GOLD,
        "\ufeff" + GOLD.replace("\n", "\r\n\t\t\t\r\n"),
        GOLD.partition("\n")[2],
        "Run 2 of 2021\n\n" + GOLD.upper().replace("D1", "d1").replace("D2", "d2"),
        "".join(",".join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in GOLD.splitlines()),
        GOLD.replace("\t", " ; "),
        GOLD.replace("médico", '"médico'),
    ],
    ids=["clean", "windows", "no header", "title", "quoted commas", "padded semicolons", "open quote"],
)
def test_a_table_as_people_save_it(write, saved):
    files = write("gold.tsv", GOLD), write("pred.tsv", saved)
    score = spanbench.meddoprof(*files, subtask="norm", codes=write("codes.tsv", CODES)).results.get()
    assert (score.tp, score.fp, score.fn) == (3, 0, 0)


def test_codes_are_text_and_a_mangled_one_is_pointed_out(write):
    files = write("gold.tsv", GOLD), write("pred.tsv", GOLD.replace("0110", "110").replace("2211.10", "2211.1"))
    results = spanbench.meddoprof(*files, subtask="norm", codes=write("codes.tsv", CODES)).results
    assert (results.get().tp, results.get().fp, results.get().fn) == (1, 1, 2)
    assert "'110', though '0110' is" in " ".join(results.notes)


@pytest.mark.parametrize(
    "content", ["just some words\n", "a\tb\tc\td\nd1\t0 6\tmédico\t0110\n", GOLD + "d3\tx\t1\t0110\n"]
)
def test_a_table_that_cannot_be_read_is_not_a_score_of_zero(cli, write, content):
    files = write("gold.tsv", GOLD), write("pred.tsv", content), write("codes.tsv", CODES)
    outcome = cli("meddoprof", "-g", files[0], "-p", files[1], "-c", files[2], "-s", "norm")
    assert (outcome.status, "pred.tsv" in outcome.stderr) == (2, True)


def test_the_dictionary_takes_each_names_most_frequent_label(write, monkeypatch, tmp_path):
    write("meddoprof/train/a.txt", "Cazador cazador cazador juez")
    labels = ["PROFESION 0 7\tCazador", "ACTIVIDAD 8 15\tcazador", "ACTIVIDAD 16 23\tcazador", "PROFESION 24 28\tjuez"]
    write("meddoprof/train/a.ann", "".join(f"T{number}\t{label}\n" for number, label in enumerate(labels)))
    write("meddoprof/test/b.txt", "Juez, cazador y monja")
    write("meddoprof/test/b.ann", "T1\tPROFESION 0 4\tJuez\nT2\tACTIVIDAD 6 13\tcazador\nT3\tPROFESION 16 21\tmonja\n")
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path))
    spanbench.run("meddoprof-baseline", out="out")
    assert headline((tmp_path / "out/official/test/dictionary.txt").read_text()) == [1, 0.667, 0.8]


def test_the_baseline_on_real_texts(reference_cases, monkeypatch, tmp_path):
    annotations = sorted(reference_cases.glob("meddoprof/baseline_ner/gold/*.ann"))
    for number, path in enumerate(annotations):
        folder = tmp_path / "data/meddoprof" / ("train" if number < 30 else "test")
        folder.mkdir(parents=True, exist_ok=True)
        for file in (path, path.with_suffix(".txt")):
            shutil.copy(file, folder)
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path / "data"))
    results = spanbench.run("meddoprof-baseline", out="out")
    score = results.get()
    print(score)
    assert len(results.document_counts[0].documents) == 15
    assert 0 < score.f1_low < score.f1 < score.f1_high < 1


@pytest.mark.parametrize("row", ["d1\tx\t0-6\t0110", "d1\t0 6\t0110"])
def test_a_malformed_first_row_is_no_header(write, row):
    files = write("gold.tsv", GOLD), write("pred.tsv", GOLD.replace("\n", f"\n{row}\n", 1))
    with pytest.raises(spanbench.CorpusError, match=r"pred\.tsv:2: "):
        spanbench.meddoprof(*files, subtask="norm", codes=write("codes.tsv", CODES))


def test_documents_with_one_name_all_count_in_the_printout(write, tmp_path):
    texts = "médico de guardia", "médico en paro"
    write("gold.jsonl", [{"id": "d", "text": text, "spans": [[0, 6, "PROFESION"]]} for text in texts])
    found = [[0, 6, "PROFESION"]], []
    write("a.jsonl", [{"id": "d", "text": text, "spans": spans} for text, spans in zip(texts, found, strict=True)])
    config = {
        "corpora": {"c": {"use": "jsonl", "with": {"path": "gold.jsonl"}}},
        "engines": {"a": {"use": "precomputed", "with": {"path": "a.jsonl"}}},
        "consumers": {"official": {"use": "meddoprof", "with": {"subtask": "ner"}}},
    }
    spanbench.run(write("run.yaml", json.dumps(config)), out=tmp_path / "run")
    [printout] = (tmp_path / "run").rglob("a.txt")
    assert headline(printout.read_text("utf-8")) == [1.0, 0.5, 0.667]
