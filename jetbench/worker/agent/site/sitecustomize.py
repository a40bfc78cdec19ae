"""Python runs this first, since `watch` puts its folder on PYTHONPATH. Python 2 may, too.

It starts the agent, leaves sys.path as it would have been, and runs the sitecustomize that it hid.
"""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]

if sys.version_info[:2] > (3, 5) and "_jetbench_agent" not in sys.modules:
    try:
        _package = sys.modules["_jetbench_agent"] = type(sys)("_jetbench_agent")
        _package.__path__ = [os.path.dirname(os.path.dirname(_HERE))]
        __import__("_jetbench_agent.agent.start", fromlist=["start"]).start()
    except Exception:  # The report says that no Python was heard from.
        pass

_ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
finally:
    sys.modules.setdefault("sitecustomize", _ours)
