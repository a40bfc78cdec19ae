"""Takes a TensorFlow model apart into plain networks, and steps that numpy can run.

unrolling.py turns the graph into one line of steps, networks.py cuts the networks out of it,
resizing.py and suppression.py make the rest quicker, and saving.py writes it down.
"""
