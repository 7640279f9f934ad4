"""Figures for print. Each function takes results and returns a matplotlib Figure."""
