"""A module for each job, with `run(arguments, channel)`."""
