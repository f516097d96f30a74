"""Loading a .litematic, beside litemapy and nucleation. Each loader has a process of its own."""

import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from hodman_features.schematics import Schematic, write_litematic
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

# What to import, what to time, and how many runs to take the best of.
LOADERS = {
    "hodman": ("from hodman_features.schematics import read_schematic", "read_schematic(path)", 7),
    "nucleation": ("import nucleation", "nucleation.Schematic.open(path)", 7),
    "litemapy": ("import litemapy", "litemapy.Schematic.load(path)", 1),
}
# ru_maxrss starts from the parent's size on Linux, where VmHWM does not.
MEASURE = """
import json, re, sys, time
from pathlib import Path
{0}
path, times, status = sys.argv[1], [], Path("/proc/self/status")
for run in range({2}):
    start = time.process_time()
    {1}
    times.append(time.process_time() - start)
    if run == 0:
        peak = re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1] if status.exists() else "nan"
print(json.dumps([min(times), float(peak) / 1024]))
"""


def make(path, size, tenths):
    """300 states, scattered over that many tenths of the cells."""
    rng = np.random.default_rng(0)
    registry = registry_for(NEWEST)
    palette = [registry.state(state_id * 53) for state_id in range(301)]
    width, height, length = size
    grid = rng.integers(1, len(palette), (height, length, width), np.uint16)
    grid[rng.integers(0, 10, grid.shape, np.uint8) >= tenths] = 0
    write_litematic(Schematic.from_grid(palette, grid), path)


def measure(loader, path):
    code = MEASURE.format(*LOADERS[loader])
    return json.loads(
        subprocess.run([sys.executable, "-c", code, path], check=True, stdout=subprocess.PIPE).stdout
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "build.litematic")
        make(path, (256, 128, 256), 3)
        ours, peak = measure("hodman", path)
        print(f"256x128x256\n  hodman      {ours:7.3f} s {peak:5.0f} MB")
        for peer in ("nucleation", "litemapy"):
            if importlib.util.find_spec(peer) is None:
                print(f"  {peer} is not installed")
                continue
            seconds, peak = measure(peer, path)
            print(
                f"  {peer:11} {seconds:7.3f} s {peak:5.0f} MB   hodman is {seconds / ours:.2f} times as fast"
            )
        print("By size")
        for side in (100, 200, 300, 400):
            # Any fuller, and the largest would be past the limit on a file's size.
            make(path, (side,) * 3, 2)
            seconds, peak = measure("hodman", path)
            cells = side**3
            print(
                f"  {cells:>10,} cells {seconds:6.3f} s {peak:5.0f} MB {seconds / cells * 1e9:5.1f} ns a cell"
            )


if __name__ == "__main__":
    main()
