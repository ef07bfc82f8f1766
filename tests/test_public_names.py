import re
import subprocess
import sys
from pathlib import Path

import pytest

import webssl


def test_a_type_checker_sees_every_public_name_and_no_other(tmp_path):
    api = pytest.importorskip("mypy.api")
    reveals = "".join(f"reveal_type(webssl.{name})\n" for name in webssl.__all__)
    (tmp_path / "user.py").write_text(f"import webssl\nfrom webssl import Nonsense\n{reveals}")
    # Libraries are left unread, which saves most of a minute.
    settings = f"[mypy]\nmypy_path = {Path(webssl.__file__).parent.parent}\nfollow_imports = silent\n"
    (tmp_path / "mypy.ini").write_text(settings + "no_site_packages = true\nignore_missing_imports = true\n")
    report, _, _ = api.run([f"--config-file={tmp_path}/mypy.ini", f"--cache-dir={tmp_path}", f"{tmp_path}/user.py"])
    assert re.findall(r"error: (.*?)  \[", report) == ['Module "webssl" has no attribute "Nonsense"']
    types = re.findall(r'Revealed type is "(.*)"', report)
    assert len(types) == len(webssl.__all__) and not any(each.startswith("Any") for each in types)


def test_names_load_on_first_use():
    program = "import sys, webssl; print([name for name in sys.modules if name.startswith('webssl.')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
    assert all(getattr(webssl, name).__name__ == name for name in webssl.__all__)
    with pytest.raises(ImportError):
        from webssl import Nonsense  # noqa: F401
