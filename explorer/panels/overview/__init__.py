"""The Overview tab: a heat map of many datasets against many null models (Figs. 4 and 5)."""
