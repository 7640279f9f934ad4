"""The panel framework: the base class, widgets, background tasks and plotting."""
