"""The stages that `unsigned=True` adds, for input in which every edge is positive."""
