"""The Balance test tab: a z-score table that is updated as samples arrive."""
