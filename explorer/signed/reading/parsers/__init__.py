"""One parser for each file format. `registry.PARSERS` maps each `Format` to its parser."""
