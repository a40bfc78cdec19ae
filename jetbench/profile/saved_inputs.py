"""--save-inputs: gathers the inputs that the agent kept into one file for `tune --input`."""

import collections
import glob
import os
import zipfile
from typing import Any, Dict, List, Sequence

from jetbench.models.input_file import command_comment
from jetbench.profile.spans import Site
from jetbench.record.files import whole_file

_MOST_BYTES = 64 * 2**20


def save_inputs(sites: Sequence[Site], path: str, command: Sequence[str]) -> int:
    """Gives the number of samples. Of several shapes it keeps the commonest. Raises OSError."""
    import numpy as np

    by_shape: Dict[str, List[Dict[str, Any]]] = collections.defaultdict(list)
    files = [
        f for site in sites for f in sorted(glob.glob(glob.escape(site.saved_inputs) + "*.npz"))
    ]
    for file in files[:: sum(map(os.path.getsize, files)) // (2 * _MOST_BYTES) + 1]:
        with np.load(file) as stored:
            sample = {name: stored[f"arr_{n}"] for n, name in enumerate(stored["names"].tolist())}
        by_shape[repr([(name, each.shape) for name, each in sample.items()])].append(sample)
    samples = max(by_shape.values(), key=len, default=[])
    if samples:
        is_one_row = all(each.ndim > 1 and len(each) == 1 for each in samples[0].values())
        join = np.concatenate if is_one_row else np.stack
        with whole_file(path) as target, zipfile.ZipFile(target, "w") as archive:
            archive.comment = command_comment(command)
            for name in samples[0]:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, join([sample[name] for sample in samples]))
    return len(samples)
