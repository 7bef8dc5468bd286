"""The table ships in the wheel, which stays small."""

import shutil
import subprocess
import sys

from support import PROJECT


def test_the_wheel_is_small_and_holds_the_table(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, PROJECT], check=True)
    (wheel,) = tmp_path.iterdir()
    assert wheel.stat().st_size < 5_000_000

    installed = tmp_path / "installed"
    shutil.unpack_archive(wheel, installed, "zip")
    script = "from impact_check.libraries import table as t; print(t.__file__); t.part(t.first_part('QMap', 'c++17'))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=installed, text=True).startswith(str(installed))
