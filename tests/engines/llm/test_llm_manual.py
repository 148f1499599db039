import json
import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/language-models.md"


def test_the_manual_takes_two_prompts_to_a_verdict_and_a_price(server, cli, write):
    def respond(body):
        """Finds symbols with digits, and their repeats only if asked to. A token is four characters."""
        instructions, _, text = body["messages"][0]["content"].partition("\n\n")
        found = re.findall(r"\b[A-Z][A-Za-z]+-?\d+\b", text)
        if "repeats" in instructions:
            answer = json.dumps([{"text": name, "label": "GENE"} for name in found])
        else:
            answer = json.dumps(list(dict.fromkeys(found)))
        status, content = server.completion(answer, usage=(len(instructions + text) // 4, len(answer) // 4))
        return status, content | {"model": body["model"]}

    server.respond = respond
    section = PAGE.read_text("utf-8").partition("## Which of two prompts")[2]
    config, printed = (re.search(rf"(?s)```{kind}\n(.*?)```", section)[1] for kind in ("yaml", "text"))
    write("prompts.yaml", re.sub(r"http://\S+", server.url, config))
    outcome = cli("run", "prompts.yaml", "--out", "runs/prompts")
    assert all(table in outcome.stdout for table in printed.split("\n\n")), outcome.stdout + outcome.stderr
    page = Path("runs/prompts/report.html").read_text("utf-8")
    assert "F1 against money" in page and "F1 against seconds" in page
