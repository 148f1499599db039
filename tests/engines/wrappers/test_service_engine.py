import json
import time
from types import SimpleNamespace

import pytest

from spanbench import ConfigError, Document, EngineError, Mention, Relation
from spanbench.engines.wrappers import http_client

FOUND = {"spans": [{"start": 0, "end": 3, "label": "gene"}]}
SECRET = "s3cr3t/value"
BERN2 = {"begin": "span.begin", "end": "span.end", "label": "obj", "text": "mention", "ids": "id"}


@pytest.fixture
def server(json_server, monkeypatch):
    """Gives its `answers` in turn, and the last one from then on."""
    monkeypatch.setenv("TAGGER_TOKEN", SECRET)
    server = json_server
    server.answers = [(200, FOUND)]
    server.respond = lambda body: server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
    server.url += "/plain"
    return server


@pytest.mark.parametrize(
    ("content", "mentions"),
    [
        ({"spans": [{"text": "p53", "label": "gene"}]}, "spans"),
        ({"choices": [{"text": 'Sure: {"gene": ["p53"]}'}]}, "choices.0.text"),
        (b"a <gene>p53</gene>", ""),
    ],
)
def test_a_models_answer_is_placed(server, engine, tag, content, mentions):
    server.answers = [(200, content)]
    assert tag(engine("http", url=server.url, mentions=mentions), "a p53") == [[(2, "p53", "gene")]]


def test_the_request(server, engine, tag):
    body, headers = {"input": ["{text}"], "n": 2}, {"Authorization": "Bearer ${TAGGER_TOKEN}"}
    tagged = tag(engine("http", url=server.url, body=body, headers=headers), "p53 ${TAGGER_TOKEN}", " ")
    assert tagged == [[(0, "p53", "gene")], []]
    [(_, sent_headers, sent)] = server.requests
    assert sent == {"input": ["p53 ${TAGGER_TOKEN}"], "n": 2}
    assert sent_headers["Authorization"] == f"Bearer {SECRET}"


def test_recorded_bern2_answer(server, engine, tag, reference_cases):
    recorded = json.loads((reference_cases / "tagger-output/bern2.json").read_text())
    server.answers = [(200, recorded)]
    bern2 = engine("http", url=server.url, mentions="annotations", fields=BERN2)
    expected = sorted((item["span"]["begin"], item["mention"], item["obj"]) for item in recorded["annotations"])
    tagged = tag(bern2, recorded["text"])
    assert (tagged, tagged.notes) == ([expected], [])
    assert {(m.label, m.ids) for m in tagged.mentions if m.label in ("drug", "gene")} == {
        ("drug", ("MESH:D001120",)),
        ("gene", ()),
    }
    # As if the service had stripped the text.
    assert tag(bern2, "\n\n" + recorded["text"]) == [[(at + 2, text, label) for at, text, label in expected]]


def test_offsets_in_another_unit(server, engine, tag):
    server.answers = [(200, [{"start": 3, "end": 6, "label": "gene"}])]
    assert tag(engine("http", url=server.url, mentions="", offsets="utf-16"), "😀 p53") == [[(2, "p53", "gene")]]


@pytest.mark.parametrize(("given", "ids"), [("672;7157", ("672;7157",)), ([672, "-1"], ("672",)), (None, ())])
def test_identifiers_are_read_as_in_a_file(server, engine, tag, given, ids):
    server.answers = [(200, {"spans": [{"start": 0, "end": 3, "label": "gene", "ids": given}]})]
    assert [mention.ids for mention in tag(engine("http", url=server.url), "p53").mentions] == [ids]


def test_passing_faults_are_retried(server, engine, tag):
    cut_short = (200, b'{"spans": []}', {"Content-Length": 99})
    server.answers = [(503, b""), lambda handler: None, cut_short, (200, FOUND)]
    assert tag(engine("http", url=server.url), "p53") == [[(0, "p53", "gene")]]


def drip(handler):
    handler.answer(200, b"", {"Content-Length": 999})
    for _ in range(100):
        handler.wfile.write(b" ")
        time.sleep(0.05)


@pytest.mark.parametrize("answer", [lambda handler: time.sleep(5), drip])
def test_a_slow_answer_times_out(server, engine, tag, answer):
    server.answers = [answer]
    with pytest.raises(EngineError, match=r"did not answer within 0.2 seconds \(attempts: 2\)"):
        tag(engine("http", url=server.url, timeout=0.2, retries=1), "p53")


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        ((500, SECRET.encode()), r"status 500.*attempts: 3", 3),
        ((401, {"error": f"bad token {SECRET}"}), r"status 401.*bad token \$\{TAGGER_TOKEN\}", 1),
        ((302, b"", {"Location": "/elsewhere"}), "Redirects are not followed", 1),
        ((200, b"<html>" + SECRET.encode()), "not JSON", 1),
        ((200, {"error": SECRET}), "no list at 'spans'", 1),
        ((200, {"spans": [{"from": 0, "token": SECRET}]}), "no usable begin", 1),
        ((200, {"spans": [{"start": 0, "end": 3, "ids": [{"id": 7}]}]}), "no usable ids", 1),
        ((200, {"spans": [{"start": 0, "end": 9}]}), "outside the text", 1),
        ((200, {"spans": [], "text": f"unknown token {SECRET}"}), "lacks all or most", 1),
        ((200, {"spans": [{"start": 0, "end": 3, "text": SECRET}]}), "disagree", 1),
        ((200, b" " * 2000), "sent more than", 1),
    ],
)
def test_failures_are_errors_that_show_no_secret(server, engine, tag, monkeypatch, answer, message, requests):
    monkeypatch.setattr(http_client, "MAX_ANSWER_BYTES", 1000)
    server.answers = [answer]
    with pytest.raises(EngineError, match=message) as raised:
        tag(engine("http", url=server.url + "?key=${TAGGER_TOKEN}", retries=2), "p53")
    assert len(server.requests) == requests
    assert "s3cr3t" not in str(raised.value)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"headers": {"X-Api-Key": SECRET}}, "looks like a secret"),
        ({"body": {"text": "{text}", "token": SECRET}}, "looks like a secret"),
        ({"headers": {"Authorization": "${UNSET_TOKEN}"}}, "UNSET_TOKEN is not set"),
        ({"body": {"text": "p53"}}, "no place for the text"),
        ({"retries": 99}, "from 0 to 10"),
        ({"url": "plain"}, "not a web address"),
    ],
)
def test_mistakes_are_found_before_any_request(server, engine, parameters, message):
    with pytest.raises(ConfigError, match=message) as raised:
        engine("http", **{"url": server.url} | parameters)
    assert "s3cr3t" not in str(raised.value)
    assert not server.requests


@pytest.mark.slow
def test_a_run_stores_no_secret_and_caches_only_under_a_revision(server, cli, write, tmp_path, engine, monkeypatch):
    assert engine("http", url=server.url).cache_key() is None
    write("gold.jsonl", [{"id": "a", "text": "p53", "spans": [[0, 3, "gene"]]}])
    parameters = {"url": server.url, "headers": {"Authorization": "${TAGGER_TOKEN}"}, "revision": "2024"}
    corpora = {"test": {"use": "jsonl", "with": {"path": "gold.jsonl"}}}
    write("config.yaml", json.dumps({"corpora": corpora, "engines": {"web": {"use": "http", "with": parameters}}}))
    for out in ("first", "second"):
        assert cli("run", "config.yaml", "--out", out).status == 0
    assert len(server.requests) == 1
    monkeypatch.setenv("TAGGER_TOKEN", "s3cr3t-of-another-model")
    assert cli("run", "config.yaml", "--out", "third").status == 0
    assert len(server.requests) == 2
    assert "${TAGGER_TOKEN}" in (tmp_path / "first/config.yaml").read_text()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]


@pytest.mark.parametrize(
    ("retry_after", "seconds"),
    [
        ("7", 7),
        ("7 ", 7),
        ("Sun, 06 Nov 1994 08:49:42 GMT", 12),
        ("Sunday, 06-Nov-94 08:49:42 GMT", 12),
        ("Sun Nov  6 08:49:42 1994", 12),
        ("Sun, 06 Nov 1994 09:00:00 GMT", 30),
        ("Sun, 06 Nov 1994 08:00:00 GMT", 0),
        ("soon", 0.001),
    ],
)
def test_retry_after_counts_by_the_clock_of_the_service(server, engine, tag, monkeypatch, retry_after, seconds):
    waits = []
    monkeypatch.setattr(http_client, "time", SimpleNamespace(monotonic=time.monotonic, sleep=waits.append))
    monkeypatch.setattr(server.RequestHandlerClass, "date_time_string", lambda _: "Sun, 06 Nov 1994 08:49:30 GMT")
    server.answers = [(429, b"", {"Retry-After": retry_after}), (200, FOUND)]
    assert tag(engine("http", url=server.url), "p53") == [[(0, "p53", "gene")]]
    assert waits == [seconds]


def test_attributes_and_relations(server, engine):
    spans = [{"start": 0, "end": 3, "label": "G", "about": {"negated": True}}, {"start": 4, "end": 8, "label": "G"}]
    server.answers = [(200, {"spans": spans, "relations": [{"label": "Binds", "head": 1, "tail": 0}]})]
    found = engine("http", url=server.url, fields={"attributes": "about"}).annotate(Document("d", "p53 MDM2"))
    p53, mdm2 = Mention(0, 3, "G", attributes={"negated": True}), Mention(4, 8, "G")
    assert found == [p53, mdm2, Relation("Binds", mdm2, p53)]
