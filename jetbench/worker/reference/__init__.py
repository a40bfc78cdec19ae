"""What the original does, for candidates to be held against. jobs/record_reference.py stores it.

Its folder has these files of samples:

timed                              the input that is timed first
inputs, expected                   those that every output is compared on
resized-inputs, resized-expected   the same at another size, where the original takes one
calibration                        for INT8, which is then checked and scored on the others alone
judged                             those that task/ scores, with task.json
"""
