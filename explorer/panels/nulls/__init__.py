"""The Null models tab: a network beside one sample of each null model."""
