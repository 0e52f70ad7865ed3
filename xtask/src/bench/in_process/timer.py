"""`timer.py SOURCE`: prints the seconds that assembling it takes, for each batch."""

import sys
import timeit
from pathlib import Path

import wavesmith

BATCHES = 25
KERNELS_IN_A_BATCH = 100

source = Path(sys.argv[1]).read_text()
batches = timeit.repeat(lambda: wavesmith.assemble(source, mcpu="gfx942"), number=KERNELS_IN_A_BATCH, repeat=BATCHES)
for seconds in batches:
    print(seconds / KERNELS_IN_A_BATCH)
