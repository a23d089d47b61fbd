"""Run first by the tests, and by each kernel that they start: collect garbage less often, and not at exit.

With torch's millions of objects loaded, collecting takes a quarter of the time to import, and most of that to exit.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
