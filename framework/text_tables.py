"""Tables as lines of plain text. No cell is ever cut to fit a terminal."""

from collections.abc import Callable, Iterator, Sequence

from spanbench.framework.display import printable
from spanbench.framework.tables import Cell, Table


def table_lines(table: Table, bold: Callable[[str], str] = str) -> list[str]:
    """Its caption, header and rows, without its remark."""
    columns = table.shown_columns()
    rows = [[column.cell(row) for column in columns] for row in table.rows]
    header, set_right = [column.heading for column in columns], list(map(table.holds_figures, columns))
    return [printable(table.caption), *aligned(header, rows, set_right, bold)]


def aligned(
    header: Sequence[str], rows: Sequence[Sequence[Cell]], set_right: Sequence[bool], bold: Callable[[str], str]
) -> Iterator[str]:
    from rich.cells import cell_len

    lines = [[Cell(title, bold=True) for title in header], *rows]
    widths = [max(cell_len(printable(str(cell))) for cell in column) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = []
        for cell, width, right in zip(line, widths, set_right, strict=True):
            text = printable(str(cell))
            gap, text = " " * (width - cell_len(text)), bold(text) if cell.bold else text
            padded.append(gap + text if right else text + gap)
        yield "  ".join(padded).rstrip()
