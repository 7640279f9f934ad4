"""The comparison of a network's pattern counts with those of a null model."""

import contextlib
import functools
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.core.array_types import Array
from explorer.core.autocorrelation import compute_lag_one_autocorrelation
from explorer.core.cache import BatchCache
from explorer.core.jit.simd import LANE_COUNT
from explorer.core.progress import shows_progress
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.templating import render_template
from explorer.core.validation import validate_choice, validate_integer
from explorer.signed.counting.directed_patterns import (
    DIRECTED_NOUNS,
    SEMICYCLES,
    TRIADS,
    build_semicycle_matrix,
)
from explorer.signed.counting.motif_conversion import build_motif_conversion
from explorer.signed.counting.pattern_set import PatternSet
from explorer.signed.counting.patterns import COUNTINGS, get_patterns
from explorer.signed.inference import runner, significance, theory_verdicts
from explorer.signed.inference.accumulators import AllSamples, Batch
from explorer.signed.inference.statistic import MotifCounts
from explorer.signed.inference.verdicts import compute_verdicts
from explorer.signed.network import SignedNetwork, merge_network_attrs, validate_network
from explorer.signed.nulls.registry import PERMUTATION, Null, NullLike, resolve_null
from explorer.signed.nulls.sampler import NOT_MIXED
from explorer.signed.nulls.spacing import MAX_AUTOCORRELATION

_MIN_SAMPLES_FOR_NORMALITY_TEST = 20


class Normality(NamedTuple):
    """The result of a normality test."""

    statistic: float
    p: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The pattern counts of a network and of the first `n_samples` samples of a null model.

    Attributes
    ----------
    net, null, seed, counting
        The resolved arguments of `compare`.
    patterns : PatternSet
        The patterns that are counted.
    requested : int
        The number of samples requested. A stopped run has fewer.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.compare(signed.toy(), samples=100, seed=1, families="triangle").counts.shape
    (100, 4)
    """

    net: SignedNetwork
    null: Null
    seed: int
    counting: str
    patterns: PatternSet
    requested: int
    # A column for each pattern and then, if directed, for each semicycle.
    _observed: Array
    _samples: Batch
    _sampler_defect: str = ""
    _sampler_attrs: dict[str, Any] = field(default_factory=dict)

    @property
    def families(self) -> tuple[str, ...]:
        """The names of the families that are counted."""
        return self.patterns.families

    @property
    def n_samples(self) -> int:
        """The number of samples counted."""
        return len(self._samples.values)

    @property
    def _counts(self) -> Array:
        return self._samples.values[:, : len(self.patterns)]

    @property
    def is_complete(self) -> bool:
        """Whether every requested sample is counted."""
        return self.n_samples == self.requested

    @property
    def attrs(self) -> dict[str, Any]:
        """The settings that an export records. A generated network's seed is `dataset_seed`."""
        settings = {
            "null": self.null.name,
            "samples": self.n_samples,
            "seed": self.seed,
            "counting": self.counting,
            "families": " ".join(self.families),
        }
        record = self.theory_verdict.build_record()
        return merge_network_attrs(self.net, settings | self._sampler_attrs | record)

    @cached_property
    def defect(self) -> str:
        """The reason that the samples cannot support a verdict, or ""."""
        # The sampler's pilot run can miss slow mixing that the counts show.
        if significance.is_autocorrelated(self._counts, LANE_COUNT, MAX_AUTOCORRELATION):
            return NOT_MIXED
        return self._sampler_defect

    @cached_property
    def table(self) -> pd.DataFrame:
        """The test statistics, by pattern name. The column `note` explains a missing value."""
        table = significance.compute_z_table(
            self.patterns,
            self._observed[: len(self.patterns)],
            self._counts,
            has_one_sign=not (self.net.n_negative and self.net.n_positive),
            defect=self.defect,
        )
        table.attrs = self.attrs
        return table

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The counts, with a row for each sample and a column for each pattern."""
        counts = pd.DataFrame(self._counts, columns=list(self.patterns), copy=True)
        counts = counts.rename_axis("sample")
        counts.attrs = self.attrs
        return counts

    @property
    def verdicts(self) -> dict[str, str]:
        """For each family, the conclusion about balance, or the reason that there is none.

        A directed network has one entry, "semicycles", which decides between balance and status.
        """
        if self.net.directed:
            return {theory_verdicts.VERDICT_KEY: self.theory_verdict.text}
        return compute_verdicts(
            self.patterns,
            self.table,
            self.counts,
            edge_count=self.net.n_edges,
            defect=self.defect,
            is_correlation=self.net.is_correlation,
            permutes_observations=self.null is PERMUTATION,
        )

    @property
    def theory(self) -> str:
        """For a directed network: "balance", "status", "neither", or "" if there is no verdict."""
        return self.theory_verdict.theory

    @cached_property
    def theory_verdict(self) -> theory_verdicts.TheoryVerdict:
        """The `theory`, with its reason. It rests on all the semicycles, whatever is counted."""
        if not self.net.directed:
            return theory_verdicts.TheoryVerdict("", "No verdict: status needs a directed network.")
        columns = slice(len(self.patterns), None)
        counts = self._observed[columns], self._samples.values[:, columns]
        return theory_verdicts.judge_theories(
            self.net, theory_verdicts.SemicycleCounts(*counts), self.defect
        )

    @property
    def autocorrelation(self) -> pd.Series:
        """Each count's lag-one autocorrelation. Independent samples give about ±1 / √n_samples."""
        values = compute_lag_one_autocorrelation(self._counts, LANE_COUNT)
        return pd.Series(values, list(self.patterns), name="autocorrelation")

    @property
    def acceptance(self) -> float:
        """The fraction of swaps that a rewiring null model accepted, or NaN for any other."""
        return float(self._samples.acceptance_rates.mean()) if self.n_samples else np.nan

    def normality(self, pattern: str) -> Normality:
        """Apply D'Agostino and Pearson's normality test to one pattern's sampled counts.

        Parameters
        ----------
        pattern : str
            The name of the pattern.

        Returns
        -------
        Normality
            `statistic` and `p`. Both are NaN for fewer than 20 samples or for constant counts.

        Examples
        --------
        >>> from explorer import signed
        >>> result = signed.compare(signed.toy(), "stp", samples=100, seed=1)
        >>> 0 < result.normality("triangle +++").p < 1
        True
        """
        from scipy.stats import normaltest  # slow to import

        values = self.counts[self.patterns.resolve_name(pattern)]
        if len(values) < _MIN_SAMPLES_FOR_NORMALITY_TEST or values.nunique() == 1:
            return Normality(np.nan, np.nan)
        statistic, p = normaltest(values - values.mean())
        return Normality(float(statistic), float(p))

    def histogram(self, pattern: str) -> tuple[Array, Array]:
        """Compute the histogram of one pattern's sampled counts.

        Parameters
        ----------
        pattern : str
            The name of the pattern.

        Returns
        -------
        heights, bin_edges : numpy.ndarray
            As from `numpy.histogram`, for at most 30 bins of equal integer width.

        Examples
        --------
        >>> from explorer import signed
        >>> heights, _ = signed.compare(signed.toy(), samples=100).histogram("triangle +++")
        >>> int(heights.sum())
        100
        """
        return significance.compute_histogram(self.counts[self.patterns.resolve_name(pattern)])

    def overturned_by(self, other: Comparison) -> list[str]:
        """List the patterns that are significant here, but not in the same direction in `other`.

        Parameters
        ----------
        other : Comparison
            A comparison of the same network, usually under another null model.

        Returns
        -------
        list of str
            The pattern names. A pattern that `other` could not test is not listed.

        Examples
        --------
        >>> from explorer import signed
        >>> result = signed.compare(signed.toy(), "sign-shuffle", samples=200, seed=1)
        >>> result.overturned_by(result)
        []
        """
        table = self.table
        other_table = other.table.loc[list(self.patterns)]
        is_tested = other_table["significant"].notna()
        is_confirmed = other_table["significant"] & (other_table["direction"] == table["direction"])
        is_overturned = table["significant"] & is_tested & ~is_confirmed
        return list(table.index[is_overturned.fillna(False)])

    @shows_progress
    def extend(self, samples: int, *, progress: bool = True, **options: Any) -> Comparison:
        """Continue the run with more samples.

        Parameters
        ----------
        samples : int
            The number of samples to add.
        progress, **options
            `progress`, `n_jobs`, `cache` and `stop`, as in `compare`.

        Returns
        -------
        Comparison
            A new result, equal to that of one run with the total number of samples.

        Examples
        --------
        >>> from explorer import signed
        >>> signed.compare(signed.toy(), samples=100).extend(50).n_samples
        150
        """
        total = self.n_samples + validate_integer("samples", samples, 1, runner.MAX_SAMPLES)
        return runner.exhaust_stream(self.stream_to(total, **options))

    def stream_to(
        self,
        samples: int,
        *,
        n_jobs: int = -1,
        cache: BatchCache | bool = False,
        stop: Stop | None = None,
    ) -> Generator[Comparison]:
        """Continue the run incrementally.

        Parameters
        ----------
        samples : int
            The number of samples in total.
        n_jobs, cache, stop
            As in `compare`.

        Yields
        ------
        Comparison
            The result so far, and then after each batch.

        Examples
        --------
        >>> from explorer import signed
        >>> result = signed.compare(signed.toy(), samples=100)
        >>> [state.n_samples for state in result.stream_to(150)]
        [100, 128, 150]
        """
        conversion = build_motif_conversion(self.patterns, self.counting)
        statistic = MotifCounts(self.net, conversion.motifs, samples - self.n_samples)
        experiment = runner.Experiment(self.net, statistic, self.null, self.seed)
        transform = conversion.convert_counts
        if self.net.directed:
            transform = functools.partial(_append_semicycle_counts, transform)
        counts = AllSamples(samples, transform=transform, initial=self._samples)
        reports = runner.stream_samples(
            experiment, counts, samples, n_jobs=n_jobs, cache=cache, stop=stop
        )
        with contextlib.closing(reports):
            for report in reports:
                yield replace(
                    self,
                    requested=samples,
                    _observed=counts.observed,
                    _samples=counts.samples,
                    _sampler_defect=report.defect,
                    _sampler_attrs=report.attrs,
                )

    def _format_heading(self) -> str:
        requested = "" if self.is_complete else f" of {self.requested:,}"
        noun = DIRECTED_NOUNS[self.counting] if self.net.directed else self.counting
        return (
            f"{self.net.name} against {self.null.name}: {noun}s, "
            f"{self.n_samples:,}{requested} samples, seed {self.seed}"
        )

    def __repr__(self) -> str:
        table = self.table.to_string(float_format=significance.format_table_value)
        verdicts = [f"{family}: {text}" for family, text in self.verdicts.items()]
        return "\n".join([self._format_heading(), table, significance.RULE_SENTENCE, *verdicts])

    def _repr_html_(self) -> str:
        table = self.table.to_html(na_rep="", float_format=significance.format_table_value)
        return render_template(
            "inference/comparison.html.j2",
            heading=self._format_heading(),
            verdicts=self.verdicts,
            rule_sentence=significance.RULE_SENTENCE,
            table=Markup(table),  # pandas escapes the cells
        )


def _append_semicycle_counts(convert_counts: Callable[[Array], Array], counts: Array) -> Array:
    """Return the requested counts and those of the semicycles, from `counts` of `TRIADS`."""
    return np.concatenate([convert_counts(counts), counts @ build_semicycle_matrix(TRIADS)], -1)


@shows_progress
def compare(
    net: SignedNetwork,
    null: NullLike | None = None,
    *,
    samples: int = 1000,
    seed: int | None = None,
    counting: str = "graphlet",
    families: str | Iterable[str] | None = None,
    patterns: PatternSet | None = None,
    n_jobs: int = -1,
    cache: BatchCache | bool = False,
    progress: bool = True,
    stop: Stop | None = None,
) -> Comparison:
    """Count the patterns of a network and of samples of a null model.

    Parameters
    ----------
    net : SignedNetwork
        The network.
    null : str, Null or callable, optional
        A key of `NULLS`, or of `DIRECTED_NULLS` if `net` is directed; a `Null`; or a function
        `null(net, rng)` that returns a network. The default is "stp-exact", except that a network
        from `from_observations` has "permutation".
    samples : int, default 1000
        The number of samples.
    seed : int, optional
        The random seed. By default a new one is drawn, and recorded in the result.
    counting : {"graphlet", "motif"}, default "graphlet"
        Whether to count induced subgraphs or all subgraphs; see `census`.
    families : str or iterable of str, optional
        The families of `patterns` to count, such as "triangle". The default is all.
    patterns : PatternSet, optional
        The patterns and their counting function. The default is the 35 of `PATTERNS` or, if `net`
        is directed, the 96 `TRIADS` as graphlets and the 12 `SEMICYCLES` as motifs.
    n_jobs : int, default -1
        The number of workers; -1 uses every core.
    cache : bool or BatchCache, default False
        Whether to cache finished batches on disk. Ignored for "permutation" and a custom `null`.
    progress : bool, default True
        Whether a long run shows a progress bar.
    stop : Stop, optional
        Ends the run from another thread.

    Returns
    -------
    Comparison
        The counts, test statistics and verdicts. A stopped run returns the samples that it has.

    Raises
    ------
    Stopped
        If `stop` is requested before the network itself is counted.

    Examples
    --------
    >>> from explorer import signed
    >>> result = signed.compare(signed.load("sb-reference"), samples=200, seed=1)
    >>> bool(result.table.loc["triangle ++-", "z"] < -2)
    True
    """
    stream = compare_stream(
        net,
        null,
        samples=samples,
        seed=seed,
        counting=counting,
        families=families,
        patterns=patterns,
        n_jobs=n_jobs,
        cache=cache,
        stop=stop,
    )
    return runner.exhaust_stream(stream)


def compare_stream(
    net: SignedNetwork,
    null: NullLike | None = None,
    *,
    samples: int = 1000,
    seed: int | None = None,
    counting: str = "graphlet",
    families: str | Iterable[str] | None = None,
    patterns: PatternSet | None = None,
    n_jobs: int = -1,
    cache: BatchCache | bool = False,
    stop: Stop | None = None,
) -> Generator[Comparison]:
    """Run `compare` incrementally.

    Parameters
    ----------
    net, null, samples, seed, counting, families, patterns, n_jobs, cache, stop
        As in `compare`.

    Returns
    -------
    generator of Comparison
        The result with no samples, and then after each batch.

    Examples
    --------
    >>> from explorer import signed
    >>> [result.n_samples for result in signed.compare_stream(signed.toy(), samples=100)]
    [0, 64, 100]
    """
    empty = create_empty_comparison(net, null, seed, counting, patterns, families)
    samples = validate_integer("samples", samples, 1, runner.MAX_SAMPLES)
    return empty.stream_to(samples, n_jobs=n_jobs, cache=cache, stop=stop)


def create_empty_comparison(
    net: SignedNetwork,
    null: NullLike | None,
    seed: int | None,
    counting: str,
    patterns: PatternSet | None,
    families: str | Iterable[str] | None = None,
) -> Comparison:
    """Validate and resolve the arguments of `compare`, and return a result with no samples."""
    validate_network(net, "compare", allows_directed=True)
    patterns = (patterns or get_patterns(net.directed, counting)).select_families(families)
    if patterns.directed != net.directed:
        raise ValueError(
            f"patterns has directed={patterns.directed}, "
            f"but {net.name!r} has directed={net.directed}."
        )
    counts = np.zeros((0, len(patterns) + len(SEMICYCLES) * net.directed), np.int64)
    return Comparison(
        net=net,
        null=resolve_null(null, net),
        seed=resolve_seed(seed),
        counting=validate_choice("counting", counting, COUNTINGS),
        patterns=patterns,
        requested=0,
        _observed=counts,
        _samples=Batch(counts, np.zeros(0)),
    )
