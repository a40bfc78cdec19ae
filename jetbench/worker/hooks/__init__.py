"""Gets between a running program and its libraries. `watch` and a folder's drop-in share this."""
