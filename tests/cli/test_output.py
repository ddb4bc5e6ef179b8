import os
import subprocess
import sys


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "v.txt").write_text("kő 1 0\nfű 4 3\nég 3 4\n", encoding="utf-8")
    command = [sys.executable, "-m", "dsmopt", "similarity", tmp_path / "v.txt", "kő", "fű", "kő", "őz"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert done.stdout.decode().split()[3:6] == ["kő", "fű", "0.8"]
    assert "'őz' is not in the source" in done.stderr.decode()
