import subprocess
import sys


def test_a_script_for_the_first_release_still_runs(root, tmp_path):
    script = root / "tests/released/use_package.py"
    subprocess.run([sys.executable, "-B", script], cwd=tmp_path, check=True)
