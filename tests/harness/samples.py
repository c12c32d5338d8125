"""Builds small files of each format."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import zstandard

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(17)
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
COMPRESSORS = {
    "gz": gzip.compress,
    "zst": zstandard.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
}


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tar():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return file.getvalue()


def pdf(*pages, title="", locked=False):
    """Build a PDF with one page for each string of lines."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for page in pages:
        lines = " ".join(f"({line}) Tj T*" for line in page.splitlines())
        content = f"BT /F 12 Tf 14 TL 72 720 Td {lines} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    size = len(objects) + 1
    trailer = f"<< /Size {size} /Root 1 0 R /Info 4 0 R {lock if locked else ''} >>"
    return (
        f"{body}xref\n0 {size}\n{table}trailer\n{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()
    )


def epub(*chapters, title="", encrypted=None):
    """Build an EPUB whose chapters are stored backwards, so only its spine has their order."""
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="text/part%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(numbers)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": (
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book/content.opf"/></rootfiles></container>'
        ),
        "book/content.opf": (
            '<package xmlns="http://www.idpf.org/2007/opf"><metadata>'
            f'<title xmlns="http://purl.org/dc/elements/1.1/">{title}</title></metadata>'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>"
        ),
    }
    for n in reversed(numbers):
        page = f"<html><head><title/></head><body>{chapters[n]}</body></html>"
        members[f"book/text/part {n}.xhtml"] = page
    if encrypted:
        members["META-INF/encryption.xml"] = (
            '<encryption><EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#"><CipherData>'
            f'<CipherReference URI="{encrypted}"/></CipherData></EncryptedData></encryption>'
        )
    return zipped(members)


def run(text):
    return f"<r><t>{text}</t></r>"


def paragraph(text):
    return f"<p>{run(text)}</p>"


def docx(body, *, title="", parts=None, files=None):
    """Build a DOCX with this body.

    `parts` maps a kind, such as "styles", to its content. `files` holds embedded files, by name.


    The kind or the name is also the link's id.
    """

    def part(root, content):
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        return f'<{root} xmlns="{namespace}" xmlns:w="{namespace}">{content}</{root}>'

    def links(targets):
        base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        each = (
            f'<Relationship Id="{kind}" Type="{base}/{kind}" Target="{to}"/>'
            for kind, to in targets
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    linked = {kind: part(kind, content) for kind, content in (parts or {}).items()} | (files or {})
    core = "" if title is None else f"<coreProperties><title>{title}</title></coreProperties>"
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": links(
                [("officeDocument", "/word/main.xml"), ("core-properties", "docProps/core.xml")]
            ),
            "docProps/core.xml": core,
            "word/_rels/main.xml.rels": links((name, name) for name in linked),
            "word/main.xml": part("document", f"<body>{body}</body>"),
            **{f"word/{name}": content for name, content in linked.items()},
        }
    )


def odt(body, *, styles="", files=None):
    content = f"<automatic-styles>{styles}</automatic-styles><body><text>{body}</text></body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<document-content>{content}</document-content>",
            **(files or {}),
        }
    )
