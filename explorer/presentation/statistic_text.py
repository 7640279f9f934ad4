"""The titles, definitions and significance rules of local tests and of `compare_statistic`."""

__lazy_modules__ = [
    "explorer.signed.inference.network_statistics",
    "explorer.signed.inference.statistic_comparison",
]

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from explorer.core.provenance import attach_metadata
from explorer.presentation.network_methods import format_count
from explorer.presentation.references import ESTRADA, KUNEGIS
from explorer.presentation.z_scores import SIGNIFICANCE_RULE, list_captions
from explorer.signed.inference.local_comparison import STATISTIC_NAME, describe_sample_shortage
from explorer.signed.inference.network_statistics import STATISTICS
from explorer.signed.inference.significance import TOO_FEW
from explorer.signed.inference.statistic_comparison import StatisticComparison
from explorer.signed.nulls.sampler import NOT_MIXED

_CUSTOM_PREFIX = "custom:"
_WALK_BALANCE = (
    "tr exp(A) / tr exp(|A|), where A is the signed adjacency matrix and |A| the unsigned one "
    f"({ESTRADA.label})"
)

# By the column that holds each score of a node.
NODE_SCORE_DEFINITIONS = {
    "degree_centrality": "Signed degree is the number of positive edges minus that of negative "
    "ones.",
    "pn_centrality": "PN centrality is the solution x of x = 1 + (P − 2N) x / (2n − 2), for n "
    "nodes and the adjacency matrices P and N of the positive and the negative edges.",
    "eigenvector_centrality": "Eigenvector centrality belongs to the largest eigenvalue of the "
    "signed adjacency matrix, and is scaled to a largest absolute value of 1.",
    "local_balance": "Local balance is a node's diagonal entry of exp(A) over that of exp(|A|), "
    "for the signed and unsigned adjacency matrices A and |A|.",
}


def is_local_result(attrs: Mapping[Any, Any]) -> bool:
    """Return whether `attrs` are those of `compare_nodes` or `compare_edges`."""
    return attrs.get("statistic") == STATISTIC_NAME and "false_discovery_rate" in attrs


def is_statistic_result(attrs: Mapping[Any, Any]) -> bool:
    """Return whether `attrs` are those of one or several results of `compare_statistic`."""
    return any(
        name in STATISTICS or name.startswith(_CUSTOM_PREFIX)
        for name in list_statistic_names(attrs)
    )


def list_statistic_names(attrs: Mapping[Any, Any]) -> list[str]:
    """Return the names in `attrs["statistic"]`, which are separated by spaces."""
    return str(attrs.get("statistic", "")).split()


def merge_statistic_attrs(attrs_list: Iterable[Mapping[Any, Any]]) -> dict[str, Any]:
    """Return each setting once if the results that have it agree, and otherwise every value."""
    values_by_name: dict[str, list[Any]] = {}
    for attrs in attrs_list:
        for name, value in attrs.items():
            values_by_name.setdefault(name, []).append(value)
    return {
        name: values[0] if len(set(map(str, values))) == 1 else " ".join(map(str, values))
        for name, values in values_by_name.items()
    }


def concatenate_statistics(results: Sequence[StatisticComparison]) -> pd.DataFrame:
    """Return the tables of one network's `results` as one, with their merged `attrs`."""
    table = pd.concat([result.table for result in results])
    return attach_metadata(table, merge_statistic_attrs(result.attrs for result in results))


def get_row_noun(table: pd.DataFrame) -> str:
    """Return "node" for a table of `compare_nodes`, and "edge" for one of `compare_edges`."""
    is_by_edge = table.index.name != "node" and list(table.columns[:2]) == ["source", "target"]
    return "edge" if is_by_edge else "node"


def format_significance_rule(attrs: Mapping[Any, Any]) -> str:
    """Return the rule behind the column `significant` of a result with these `attrs`."""
    if is_local_result(attrs):
        return f"adjusted P of at most {attrs['false_discovery_rate']:g}"
    return SIGNIFICANCE_RULE


def summarize_local_test(table: pd.DataFrame, noun: str) -> str:
    """Return how many rows of a local table, each a `noun`, are significant, or why none can be."""
    if not table["triangles"].any():
        return f"The network has no triangles, so no {noun} is tested."
    if table["significant"].isna().any():
        reason = NOT_MIXED if (table["note"] == NOT_MIXED).any() else TOO_FEW
        return f"No {noun} is tested: {reason}."
    directions = table["direction"][table["significant"]]
    sentences = [
        f"At a false discovery rate of {100 * table.attrs['false_discovery_rate']:g}%: "
        f"{format_count((directions == 'frequent').sum(), noun)} with more unbalanced triangles "
        f"than by chance, and {(directions == 'rare').sum():,} with fewer.",
        describe_sample_shortage(table),
        *list_captions(table[:0], table.attrs),
    ]
    return " ".join(filter(None, sentences))


def format_statistic_title(label: object, attrs: Mapping[Any, Any]) -> str:
    """Return the title of the row `label` of `compare_statistic`. A user's label is unchanged."""
    if label not in STATISTICS or label not in list_statistic_names(attrs):
        return str(label)
    title = STATISTICS[str(label)].title
    if label == "frustration" and "faction_count" in attrs:
        return f"{title}, {format_count(attrs['faction_count'], 'faction')}"
    return title.replace("triangles", "semicycles") if attrs.get("directed") else title


def format_statistic_phrase(name: str, attrs: Mapping[Any, Any]) -> str:
    """Return the noun phrase for the statistic `name` within a sentence."""
    if name not in STATISTICS:
        return f"the statistic “{name.removeprefix(_CUSTOM_PREFIX)}”"
    return f"the {format_statistic_title(name, attrs).lower().replace(', ', ' with at most ')}"


def define_statistic(name: str, attrs: Mapping[Any, Any]) -> str:
    """Return the definition of the statistic `name`, or what is known of a user's statistic."""
    limit = ""
    if "faction_count" in attrs:
        limit = f" into at most {format_count(attrs['faction_count'], 'faction')}"
    unit = "semicycles" if attrs.get("directed") else "triangles"
    definitions = {
        "balanced-share": f"The balanced share is the fraction of {unit} with an even number of "
        "negative edges.",
        "frustration": "Frustration is the fewest edges, negative within a faction or positive "
        f"between two, that simulated annealing found for a partition{limit}; the network and "
        "each sample had the same search.",
        "walk-balance": f"Walk balance is {_WALK_BALANCE}.",
        "log-walk-balance": f"Log walk balance is the natural logarithm of {_WALK_BALANCE}.",
        "algebraic-conflict": "Algebraic conflict is the least eigenvalue of the signed Laplacian "
        f"({KUNEGIS.label}).",
    }
    return definitions.get(name, f"The statistic “{name.removeprefix(_CUSTOM_PREFIX)}” is our own.")
