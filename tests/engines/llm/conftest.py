import json
import re

import pytest
import yaml

TEXTS = ["TP53 binds MDM2.", "BRCA1 and insulin.", "No gene here.", "EGFR2 is mutated.", "KRAS4 needs insulin."]
GENE = r"[A-Z]{2,}\d+|insulin"


def records(texts, prefix="d"):
    def spans(text):
        return [{"start": hit.start(), "end": hit.end(), "label": "GENE"} for hit in re.finditer(GENE, text)]

    return [{"id": f"{prefix}{at}", "text": text, "spans": spans(text)} for at, text in enumerate(texts)]


def completion(content, finish="stop", usage=(100, 10)):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return 200, {"id": "c", "object": "chat.completion", "model": "m-0613", "choices": [choice], "usage": counts}


def tagger(body):
    """Knows insulin only if it is told of proteins, shown an example, or is the large model."""
    question = body["messages"][-1]["content"]
    knows = "protein" in json.dumps(body) or len(body["messages"]) > 2 or body["model"] == "large"
    found = [name for name in re.findall(GENE, question) if knows or name != "insulin"]
    answer = json.dumps([{"text": name, "label": "GENE"} for name in found])
    return completion(answer, usage=(100 * len(body["messages"]), 10))


@pytest.fixture
def server(json_server, monkeypatch):
    """A chat endpoint."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    json_server.respond = json_server.tagger = tagger
    json_server.completion = completion
    json_server.url += "/v1"
    return json_server


@pytest.fixture
def config(server, write):
    """config(**parameters) writes a config whose engine `a` asks the server. `train` are the texts of examples."""

    def write_config(texts=TEXTS, *, train=None, beside=None, more=None, top=None, **parameters):
        write("test.jsonl", records(texts))
        corpora = {"test": {"use": "jsonl", "with": {"path": "test.jsonl"}}}
        base = {"url": server.url, "model": "m", "prompt": "Genes: {text}", "labels": ["GENE"]}
        engine = {"use": "llm", "with": base | parameters, **(beside or {})}
        if train:
            write("train.jsonl", records(train, "t"))
            corpora["train"], engine["train"] = {"use": "jsonl", "with": {"path": "train.jsonl"}}, "train"
        whole = {
            "corpora": corpora,
            "engines": {"a": engine, **(more or {})},
            "consumers": {"mentions": {"use": "spans", "with": {"match": ["strict"], "resamples": 0}}},
        }
        return write("config.yaml", yaml.safe_dump(whole | (top or {}), sort_keys=False))

    return write_config
