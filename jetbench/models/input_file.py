"""A file of inputs from `watch` names its program, so that `tune` can print the next command."""

import contextlib
import json
import zipfile
from typing import List, Optional, Sequence

_MOST_BYTES = 2**16 - 1


def command_comment(command: Sequence[str]) -> bytes:
    """For the archive's comment, which numpy passes over."""
    comment = json.dumps({"jetbench watch": list(command)}).encode()
    return comment if len(comment) <= _MOST_BYTES else b""


def command_in(path: Optional[str]) -> Optional[List[str]]:
    faults = (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile)
    with contextlib.suppress(*faults), zipfile.ZipFile(path or "") as archive:
        return [str(word) for word in json.loads(archive.comment)["jetbench watch"]]
    return None
