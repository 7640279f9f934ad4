"""Partitions of a signed network into factions."""
