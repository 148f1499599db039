"""XML, parsed so that no input can make us open another file or a connection."""

from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.files import File


def parse_xml(file: File) -> Any:
    """The root element. XML names its own encoding. Entities are resolved only if the file itself defines them."""
    from lxml import etree

    with file.open() as stream:
        content = stream.read()
    # An editor may leave blank lines above the declaration, where XML allows nothing.
    body = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    blank_lines = content[: len(content) - len(body)].count(b"\n")
    parser = etree.XMLParser(
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        hint = "Check that the file is whole, and that & and < in text are written &amp; and &lt;."
        if "Entity" in error.msg:
            hint = "Entities from other files are never read. Write the characters themselves."
        line = (error.lineno or 1) + blank_lines
        raise CorpusError(f"is not well-formed XML: {error.msg}", path=file.path, line=line, hint=hint) from None
