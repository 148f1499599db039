"""How text and figures are shown to people: on a terminal, in a table or in a picture."""


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, since they would steer a terminal or break a format."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def from_to(first: float, second: float) -> str:
    """As in "0.8500 to 0.8499"."""
    return f"{beside(first, second)} to {beside(second, first)}"


def beside(value: float, other: float) -> str:
    """With four decimals, or as many as tell it from `other`."""
    digits = next((digits for digits in range(4, 12) if f"{value:.{digits}f}" != f"{other:.{digits}f}"), 12)
    return f"{value:.{digits}f}"
