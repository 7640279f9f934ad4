"""Timings beside the peers, in the browser, across every feature, and under a class's load."""
