"""Comparing statistics with null models: sampling, significance and verdicts.

`runner` combines three independent parts: a sampler from `explorer.signed.nulls` draws networks, a
`Statistic` evaluates them, and an `Accumulator` collects the values.
"""
