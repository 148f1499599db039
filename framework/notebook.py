"""HTML for notebooks: tables, and texts with their mentions. Users' text stays text, and there is no script."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import pairwise
from zlib import crc32

from spanbench.framework.display import printable
from spanbench.framework.mentions import Layer, Mention
from spanbench.framework.tables import Cell, Table

# A notebook stores its output, and a browser slows down under a long one.
MOST_ROWS = 100
MOST_CHARACTERS = 5000


def output(parts: Iterable[str]) -> str:
    # The classes keep Jupyter from setting what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def folded(summary: str, parts: Iterable[str]) -> str:
    content = "".join(parts)
    return content and f"<details><summary>{_text(summary)}</summary>{content}</details>"


def finding(text: str) -> str:
    return f"<p>{_text(text)}</p>"


def paragraph(text: str) -> str:
    return text and f"<p><small>{'<br>'.join(map(_text, text.splitlines()))}</small></p>"


def table_html(table: Table) -> str:
    columns = [(column, "right" if table.holds_figures(column) else "left") for column in table.shown_columns()]
    head = "".join(f'<th style="text-align:{side}">{_text(column.heading)}</th>' for column, side in columns)
    rows = (
        "".join(f'<td style="text-align:{side}">{_cell(column.cell(row))}</td>' for column, side in columns)
        for row in table.rows[:MOST_ROWS]
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f"<p><b>{_text(table.caption)}</b></p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        + _cut(len(table.rows), MOST_ROWS, "rows")
        + paragraph(table.remark)
    )


def document_html(id: str, text: str, layers: Mapping[str, Layer]) -> str:
    """The text once for each layer, with its mentions marked, and then listed."""
    parts = [f"<p><b>Document {_text(id)}</b></p>"]
    for name, layer in layers.items():
        parts.append(paragraph(name if layer.answered else f"{name} (unanswered)"))
        parts += [_marked(text, layer.mentions), paragraph(", ".join(layer.ids))]
        rows = [_row(mention, text) for mention in layer.mentions]
        parts.append(folded(f"mentions: {len(rows)}", [table_html(Table(name, rows))] if rows else []))
    return output([*parts, "" if layers else _marked(text, ()), _cut(len(text), MOST_CHARACTERS, "characters")])


def _row(mention: Mention, text: str) -> dict[str, object]:
    row: dict[str, object] = {"begin": mention.begin, "end": mention.end, "label": mention.label}
    further = {"text": mention.covered(text), "identifiers": ", ".join(mention.ids), "score": mention.score}
    further["attributes"] = "; ".join(f"{name}={value}" for name, value in mention.attributes.items())
    return row | {key: value for key, value in further.items() if value not in ("", None)}


def _marked(text: str, mentions: Sequence[Mention]) -> str:
    """Mentions may overlap, so the text is cut at every edge. Each label stands where its mention ends."""
    text = text[:MOST_CHARACTERS]
    opening: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    for mention in mentions:
        for begin, end in mention.spans:
            if begin < min(end, len(text)):
                opening[begin].append(mention.label)
                closing[min(end, len(text))].append(mention.label)
    pieces, covering = [], []
    for begin, end in pairwise(sorted({0, len(text), *opening, *closing})):
        covering += opening[begin]
        piece = escape("".join(c if c.isspace() else printable(c) for c in text[begin:end]))
        if covering:
            # Translucent, so that it suits a dark theme too, and darker where mentions overlap.
            colour = f"hsla({crc32(printable(covering[-1]).encode()) % 360},80%,55%,{0.6 if covering[1:] else 0.3})"
            labels = "".join(f"<sub> {_text(label)}</sub>" for label in closing[end])
            piece = f'<mark style="color:inherit;background:{colour}">{piece}{labels}</mark>'
        pieces.append(piece)
        for label in closing[end]:
            covering.remove(label)
    return f'<div dir="auto" style="white-space:pre-wrap;line-height:1.8">{"".join(pieces)}</div>'


def _cut(size: int, most: int, what: str) -> str:
    return paragraph(f"The first {most:,} of {size:,} {what} are shown.") if size > most else ""


def _cell(cell: Cell) -> str:
    return str(Cell(f"<b>{_text(cell.text)}</b>" if cell.bold else _text(cell.text), _text(cell.interval)))


def _text(text: str) -> str:
    return escape(printable(text))
