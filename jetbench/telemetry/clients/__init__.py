"""Scripts that run in whichever interpreter has their library, and import nothing of jetbench.

Each prints JSON lines: `{"ready": facts}` once, then `{"t": monotonic time, "sample": the fields
of a Sample}`, and at the end `{"error": reason, "kind": kind}`. The kind `not-installed` or
`wrong-copy` means that another interpreter may do better.
"""
