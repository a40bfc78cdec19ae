"""A against B, live or saved. A package named `compare` would hide `jetbench.compare()`."""
