import os


def test_any_output_encoding_will_do(webssl, sample_files):
    labels = sample_files / "labels.csv"
    labels.write_text(labels.read_text().replace(",course", ",курс"), "utf-8")
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    escaped = r"\u043a\u0443\u0440\u0441"
    assert escaped in webssl("train", "crawl.jsonl", "--labels", labels, env=narrow).stdout
    narrow["PYTHONIOENCODING"] = "ascii"
    assert escaped in webssl("explain", "model.webssl", env=narrow).stdout
    assert ",курс," in webssl("predict", "model.webssl", "crawl.jsonl", env=narrow).stdout
    assert escaped in webssl("pages", "курс", env=narrow, check=False).stderr


def test_a_warning_is_one_line(webssl, tmp_path):
    (tmp_path / "long.html").write_text("<p>" + "word " * 10_000)
    lines = webssl("pages", "long.html", "-o", "out.xlsx").stderr.splitlines()
    assert len(lines) == 1 and lines[0].startswith("Cells cut at Excel's limit")
