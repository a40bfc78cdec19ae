"""Rules on one model: its graph, its start-up and its calls."""
