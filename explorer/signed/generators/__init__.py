"""Synthetic signed networks."""
