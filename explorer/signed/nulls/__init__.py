"""Null models: their registry, samplers and kernels."""
