"""Reads the doctype, and the HTML version that it names."""

import re

from sitegauge.page.document import Document

_PUBLIC_ID = re.compile(r'"-//(?:W3C|IETF|WAPFORUM)//DTD (X?HTML[^/"]*)', re.I)
_HTML5 = re.compile(r'<!DOCTYPE html(?: SYSTEM "about:legacy-compat")?>')


def doctype_of(document: Document) -> str | None:
    """Spells out the doctype as the parser read it, so one in a comment or after the content is none."""
    if (doctype := document.doctype) is None:
        return None
    keyword = "PUBLIC" if doctype.public_id else "SYSTEM" if doctype.system_id else ""
    identifiers = [f'"{identifier}"' for identifier in (doctype.public_id, doctype.system_id) if identifier]
    return (" ".join(" ".join(["<!DOCTYPE", doctype.name, keyword, *identifiers]).split()) + ">")[:300]


def html_version(doctype: str | None) -> str | None:
    if doctype is None:
        return None
    if public_id := _PUBLIC_ID.search(doctype):
        return public_id[1].removesuffix(" Final").strip()
    return "HTML5" if _HTML5.fullmatch(doctype) else "unknown"
