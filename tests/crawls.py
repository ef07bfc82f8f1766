"""Small crawls, written byte by byte for the tests of the readers."""

import io
import tarfile
import zipfile

from webssl.crawl.sources import read_pages
from webssl.records import SkipLog


def html(title, body="Some words."):
    return f"<!DOCTYPE html><html><head><title>{title}</title></head><body>{body}</body></html>".encode()


def response(body, *headers, status="200 OK", content_type="text/html"):
    lines = [f"HTTP/1.1 {status}", *([f"Content-Type: {content_type}"] if content_type else []), *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body


def record(url, block, *headers, kind="response", content_type="application/http; msgtype=response"):
    lines = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {url}", f"Content-Type: {content_type}", *headers]
    return "\r\n".join([*lines, f"Content-Length: {len(block)}", "", ""]).encode() + block + b"\r\n\r\n"


def page_record(name):
    return record(f"http://a.example/{name}", response(html(name)))


def arc(names):
    def entry(url, content_type, block):
        return f"{url} 192.0.2.1 20200102030405 {content_type} {len(block)}\n".encode() + block + b"\n"

    start = entry(
        "filedesc://a.arc", "text/plain", b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    )
    return start + b"".join(entry(f"http://a.example/{name}", "text/html", response(html(name))) for name in names)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(*sources):
    log = SkipLog()
    return list(read_pages(*sources, log=log)), log


def read_bytes(folder, content, name="crawl"):
    return read(write(folder, {name: content}) / name)


def urls(pages):
    return [page.url for page in pages]
