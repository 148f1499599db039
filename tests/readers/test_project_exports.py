"""Project exports, laid out as INCEpTION's AnnotationDocumentExporter and CuratedDocumentsExporter write them."""

import json

import pytest

import spanbench

JAVA = b"\xac\xed\x00\x05"


def secondary(format, user, label):
    """The name and content of a file in which "Ada" has this label."""
    cas = spanbench.new_cas("Ada sang")
    cas.add(cas.typesystem.get_type("spanbench.Mention")(begin=0, end=3, label=label))
    xmi = {f"{user}.xmi": cas.to_xmi(), "TypeSystem.xml": cas.typesystem.to_xml()}
    return {
        "xmi": (f"{user}.zip", xmi),
        "random-zip": (f"webanno{sum(user.encode())}export.zip", xmi),
        "cas-json": (f"{user}.json", cas.to_json()),
        "conll": (f"{user}.conll", f"Ada B-{label}\nsang O\n"),
        "binary": (f"{user}.bin", JAVA),
        "tsv": (f"{user}.tsv", f"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|value\n\n#Text=Ada\n1-1\t0-3\tAda\t{label}\n"),
    }[format]


@pytest.fixture
def project(write):
    def make(format, **states):
        """Each user has a state for d1, d2 and so on, and labels Ada with their own name."""
        members, manifest = {}, {"source_documents": [], "annotation_documents": []}
        for user, listed in {"INITIAL_CAS": [None] * 3, **states}.items():
            folder, key = ("curation", "source") if user == "CURATION_USER" else ("annotation", "annotation")
            for number, state in enumerate(listed, 1):
                document = f"d{number}.conll"
                members[f"source/{document}"] = "Ada B-upload\nsang O\n"
                members[f"{folder}_ser/{document}/{user}.ser"] = JAVA
                if state:
                    manifest[f"{key}_documents"].append({"name": document, "user": user, "state": state})
                if format:
                    name, content = secondary(format, user, user)
                    members[f"{folder}/{document}/{name}"] = content
        return write("project.zip", members | {"exportedproject.json": json.dumps(manifest)})

    return make


def labels(corpus):
    return list(zip(corpus.ids, (label for _, label in corpus.covered), strict=True))


@pytest.mark.parametrize("format", ["xmi", "random-zip", "cas-json", "conll"])
def test_only_finished_work_of_one_annotator_is_read(project, load, cli, format):
    path = project(format, ann=["FINISHED", "IN_PROGRESS"], CURATION_USER=["CURATION_IN_PROGRESS", "CURATION_FINISHED"])
    curated = load(path)
    assert labels(curated) == [("d2", "CURATION_USER")]
    assert "has not finished, left out: 1 (d1)" in curated.notes and "not annotated, left out: 1 (d3)" in curated.notes
    assert labels(load(path, annotator="ann")) == labels(load(path / "annotation")) == [("d1", "ann")]
    assert labels(load(path, annotator="ann", unfinished=True)) == [("d1", "ann"), ("d2", "ann")]
    assert "several annotators" in cli("score", path, path).stderr


@pytest.mark.parametrize("format", ["xmi", "conll"])
def test_a_project_without_finished_work_is_refused(project, refusal, format):
    assert "only the documents as uploaded" in refusal(project(format))
    assert "unfinished=true" in refusal(project(format, ann=["IN_PROGRESS"]))


@pytest.mark.parametrize("named", [None, "xmi", "conll"])
def test_the_uploads_are_never_the_gold(project, refusal, load, named):
    path = project(None, ann=["FINISHED"])
    assert "no secondary format" in refusal(path, named)
    assert len(load(path / "source").ids) == 3


@pytest.mark.parametrize("inner", ["annotation_ser", "annotation_ser/d1.conll/ann.ser"])
def test_java_objects_are_named(project, refusal, inner):
    assert "Java objects" in refusal(project(None, ann=["FINISHED"]) / inner)


def test_a_secondary_format_that_cannot_be_read(project, refusal):
    assert "secondary format" in refusal(project("binary", ann=["FINISHED"]))


def test_webanno_tsv_as_the_secondary_format(project, load):
    loaded = load(project("tsv", ann=["FINISHED", "IN_PROGRESS"]))
    assert (loaded.ids, loaded.covered) == (["d1"], [("Ada", "ann")])
