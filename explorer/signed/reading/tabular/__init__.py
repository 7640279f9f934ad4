"""Interpreting a grid of cells as an edge list or an adjacency matrix."""
