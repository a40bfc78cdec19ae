"""The user's own program: its frames, their stages and the lines that they go to.

worker/agent/ times calls inside the program. From outside, the sampler reads those spans and the
threads' stacks. A thread's spans make its loop, and the samples share out the time between spans.
"""
