"""Find out why TensorFlow is slow on a Jetson."""
