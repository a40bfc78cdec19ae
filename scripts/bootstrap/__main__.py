"""python3 scripts/bootstrap JOB [ARGUMENT...] calls `main` of the module JOB.

Any Python can parse this file, so that one that is too old gets a message.
"""

import importlib
import os
import sys

if sys.version_info < (3, 6):
    sys.stderr.write("jetbench needs Python 3.6 or later. Name one, as in PYTHON=python3.8.\n")
    sys.exit(2)

sys.path[0] = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
job = importlib.import_module("scripts.bootstrap." + sys.argv[1])
try:
    sys.exit(job.main(sys.argv[2:]))
except importlib.import_module("jetbench.errors").InputError as error:
    sys.stderr.write("jetbench: " + str(error) + "\n")
    sys.exit(2)
except KeyboardInterrupt:
    sys.stderr.write("jetbench: interrupted\n")
    sys.exit(130)
