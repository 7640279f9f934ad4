"""Signed patterns, and counting and listing their instances."""
