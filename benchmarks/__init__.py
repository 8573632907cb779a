"""Comparisons with peers, and timings. Run one with `python3 start.py benchmark NAME`."""
