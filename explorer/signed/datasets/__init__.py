"""The registry of named datasets, and the download of remote files."""
