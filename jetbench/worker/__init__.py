"""All that runs in the interpreter under test. It imports nothing else of jetbench."""
