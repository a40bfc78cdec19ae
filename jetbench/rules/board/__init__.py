"""Rules on the Jetson itself."""
