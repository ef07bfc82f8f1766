"""CPU seconds to read WebKB's pages from each format, and WCXB's from WARC, beside the library that a user would call.

python benchmarks/readers.py
"""

import gzip
import io
import tempfile
import time
import zlib
from pathlib import Path
from unittest.mock import patch

import pandas
from harness import html_by_url
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

from webssl.records import SkipLog
from webssl.sources.read import read_path
from webssl.sources.streams import byte_streams


def write_warc(pages, path):
    with open(path, "wb") as file:
        writer = WARCWriter(file)
        for url, html in pages.items():
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(url, "response", io.BytesIO(html.encode()), http_headers=head)
            )


def with_webssl(path):
    return sum(1 for _ in read_path(str(path), SkipLog()))


def with_webssl_on_zlib(path):
    with patch.object(byte_streams, "isal_zlib", zlib):
        return with_webssl(path)


def with_warcio(path):
    with open(path, "rb") as file:
        return sum(record.content_stream().read() is not None for record in ArchiveIterator(file))


def with_pandas(path):
    if path.suffix == ".gz":
        return len(pandas.read_json(path, lines=True).html.tolist())
    return len((pandas.read_csv if path.suffix == ".csv" else pandas.read_parquet)(path).html.tolist())


def cpu_seconds(read, path):
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(folder):
    webkb = {url: html.replace("\0", "") for url, html in html_by_url("webkb").items()}
    frame = pandas.DataFrame({"url": list(webkb), "html": list(webkb.values())})
    frame.to_csv(folder / "webkb.csv", index=False)
    frame.to_parquet(folder / "webkb.parquet", row_group_size=1000)
    (folder / "webkb.jsonl.gz").write_bytes(gzip.compress(frame.to_json(orient="records", lines=True).encode(), 6))
    write_warc(webkb, folder / "webkb.warc.gz")
    write_warc(html_by_url("wcxb"), folder / "wcxb.warc.gz")
    for path in sorted(folder.iterdir()):
        for read in (with_webssl, *((with_webssl_on_zlib, with_warcio) if ".warc" in path.name else (with_pandas,))):
            seconds = min(cpu_seconds(read, path) for _ in range(3))
            print(f"{path.name:16}{read.__name__.removeprefix('with_'):16}{read(path):7,} pages{seconds:7.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
