"""Text files as editors save them."""

import codecs

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def encoding_of(contents: bytes) -> str:
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if contents.startswith(mark)), "utf-8")
