"""The package version, which the build reads from this file."""

__version__ = "0.2.0"
