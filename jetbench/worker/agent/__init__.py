"""Runs inside a watched program, and says when it captured, called a model, showed or waited.

It only takes times. What they mean is worked out in jetbench/profile/, outside the program.
"""
