"""Times the Python peers for `cargo xtask compare`: a line of JSON in, and one out."""

import ctypes
import json
import sys
import warnings
from pathlib import Path

import assignments
import bandits
import flows
import numpy as np
import vectors

STEPS = {
    "simplex": vectors.simplex,
    "m_set_euclidean": vectors.m_set_euclidean,
    "m_set_entropy": vectors.m_set_entropy,
    "hedge": vectors.hedge,
    "sample": vectors.sample,
    "eigh": vectors.eigh,
    "exp3": bandits.exp3,
    "tsallis": bandits.tsallis,
    "flow": flows.flow,
    "assignment": assignments.projection,
    "birkhoff": assignments.birkhoff,
}


def main() -> None:
    warnings.simplefilter("ignore")
    if sys.platform == "linux":
        # glibc then keeps freed arrays, so that the peers pay for no page faults.
        mmap_threshold, trim_threshold = -3, -1
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    for line in sys.stdin:
        request = json.loads(line)
        inputs, answers = (
            np.fromfile(Path(request["folder"], name)).reshape(max(1, request["count"]), -1)
            for name in ("inputs", "answers")
        )
        peers = STEPS[request["step"]](request["size"], inputs, answers)
        print(json.dumps([peer._asdict() for peer in peers]), flush=True)


if __name__ == "__main__":
    main()
