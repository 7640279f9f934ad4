"""Widgets and drawings that several signed-network panels use."""
