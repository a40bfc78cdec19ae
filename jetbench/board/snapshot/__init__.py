"""All that the doctor reads, in one file that gives the same findings on any machine."""
