import pytest

from jetbench.worker.input_errors import gist

REASON = "Matrix size-incompatible: In[0]: [2,3], In[1]: [7,2]"


@pytest.mark.parametrize(
    "message",
    [
        f" {REASON}\n\t [[{{{{node MatMul}}}}]] [Op:f]\n\nFunction call stack:\nwrapper\n",
        "Graph execution error:\n\nDetected at node 'MatMul' defined at (most recent call last):\n"
        '    File "a.py", line 3, in <module>\n      start()\n'
        f"Node: 'MatMul'\n{REASON}\n\t [[{{{{node MatMul}}}}]] [Op:f]",
        "Graph execution error:\n\nDetected at node MatMul defined at (most recent call last):\n"
        f"<stack traces unavailable>\n{REASON}\n\t [[{{{{node MatMul}}}}]]",
        f"in user code:\n\n    /lib/layer.py:1013 __call__  **\n        check(x)\n\n    {REASON}\n",
    ],
)
def test_the_reason_is_found_among_each_releases_frames(message):
    assert gist(message) == REASON
