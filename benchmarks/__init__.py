"""Speed and memory targets. Each module here has `run()`; scripts/benchmark calls them."""
