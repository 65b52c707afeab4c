"""XML through lxml, without expanding entities or fetching anything."""

from collections.abc import Iterator
from typing import Any

from parbleu.errors import InputError
from parbleu.readers.files import BLOCK_BYTES, File


def elements(file: File, *names: str) -> Iterator[Any]:
    """Each element of these names, in any namespace, as it ends. It is emptied after use."""
    from lxml import etree

    if not file.first_block():
        raise InputError(f"{file.name} is empty.")
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        encoding=file.encoding and "utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        # XML declares its own encoding, which only -e overrides.
        for block in [file.text().encode()] if file.encoding else file.blocks():
            for start in range(0, len(block), BLOCK_BYTES):
                parser.feed(block[start : start + BLOCK_BYTES])
                for _, element in parser.read_events():
                    for entity in element.iter(etree.Entity):
                        raise InputError(
                            f"{file.name}, line {entity.sourceline}: the entity {entity.text} is "
                            "never expanded. Write its text in its place."
                        )
                    yield element
                    element.clear(keep_tail=True)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{file.name}, line {error.lineno}: this is not well-formed XML ({error.msg}). "
            "Write & and < in text as &amp; and &lt;, and name any undeclared encoding with -e."
        ) from None


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
