"""Run by scripts/test-python in a new environment that holds the installed package alone."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import systolic

package = Path(systolic.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists()
assert (package / "_core.pyi").exists()
assert importlib.metadata.version("systolic-sim") == systolic.__version__

a = np.array([[1, 2], [3, 4]])
np.save("a.npy", a)
assert Path(shutil.which("systolic-sim")).is_relative_to(sys.prefix)
for engine in ("systemc", "fast", "rtl", "opencl"):
    assert np.asarray(systolic.matmul(a, a.T, engine=engine)).tolist() == [[5, 11], [11, 25]]
    command = ["systolic-sim", "--a", "a.npy", "--b", "a.npy", "--engine", engine, "--quiet"]
    assert subprocess.check_output(command) == b"7,10\n15,22\n"
assert systolic.Simulator(a, a).step().registers()["a_valid"].tolist() == [[1, 0], [0, 0]]
assert systolic.load_layers("resnet50").macs == 4_089_184_256
print(f"Installed: systolic {systolic.__version__}, with NumPy {np.__version__}")
