"""The views of the Strauss panel."""
