"""Metropolis simulation: the chain, runs at a fixed α and hysteresis scans."""
