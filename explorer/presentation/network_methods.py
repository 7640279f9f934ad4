"""The sentences of a methods paragraph that describe a network: its source, cleaning and edits."""

from collections.abc import Mapping
from typing import Any

from explorer.presentation.network_titles import format_edit_suffix, list_recorded_flips
from explorer.presentation.references import HAO, join_words
from explorer.signed.datasets.registry import DATASETS, Dataset
from explorer.signed.degree_statistics import count_dyads
from explorer.signed.generators.copying import MECHANISMS
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.registry import NULL_TITLES

_MAX_LISTED_EDGES = 10
_DERIVED_DATASETS = ("sb-reversed", "sb-rewired")
_GENERATOR_PARAMETER_LABELS = {
    "n": "n",
    "exchange": "degree exchange probability",
    "copy_probability": "copy probability p",
    "friend_probability": "positive-link probability q",
    "density": "edge probability",
    "noise": "sign flip probability",
    "network_seed": "seed",
    "seed": "seed",
}
_FACTION_COUNT_WORDS = {2: "two", 3: "three"}
_CONFLICT_RULES = {
    "negative": "was taken as negative",
    "sum": "was given the sign of the sum of its weights",
    "latest": "was given its latest sign",
}


def format_count(count: int, noun: str) -> str:
    """Return `count` and the regular `noun`, which is plural unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_network_name(net: SignedNetwork) -> str:
    """Return a named dataset's title, or else the network's name, in quotes, with any changes."""
    dataset = _find_dataset(net)
    return f"“{dataset.title if dataset else ' '.join(net.name.split())}”" + format_edit_suffix(
        net.attrs
    )


def list_network_sentences(net: SignedNetwork) -> list[str]:
    """Describe the source and the size of `net`, and then each change to its input."""
    source = _describe_source(net)
    edges = format_count(net.n_edges, "directed edge" if net.directed else "edge")
    return [
        f"The signed network {format_network_name(net)}{f' ({source})' if source else ''}, "
        f"as analysed, has {format_count(net.n_nodes, 'node')} and {edges} "
        f"({net.n_positive:,} positive, {net.n_negative:,} negative).",
        *_list_dyad_sentences(net),
        *_list_derivation_sentences(net),
        *_list_correlation_sentences(net),
        *_list_cleaning_sentences(net),
        *_list_edit_sentences(net),
    ]


def find_recorded_dataset(name: str, attrs: Mapping[str, Any]) -> Dataset | None:
    """Return the published dataset called `name`, if `attrs` record as many rows as it has."""
    dataset = DATASETS.get(name)
    is_match = dataset and dataset.is_remote and attrs.get("cleaning_rows") == dataset.row_count
    return dataset if is_match else None


def describe_recorded_network(attrs: Mapping[str, Any]) -> str:
    """Name the network of a table that has only its `attrs`, with the source if that is certain."""
    name = attrs["dataset"]
    source = ""
    if dataset := find_recorded_dataset(name, attrs):
        name, source = dataset.title, f" ({dataset.citation})"
    title = f"“{' '.join(name.split())}”{source}{format_edit_suffix(attrs)}"
    return f"We analysed the signed network {title}."


def _find_dataset(net: SignedNetwork) -> Dataset | None:
    """Return the dataset of `net`, or None for a user's network, even one with a dataset's name."""
    dataset = DATASETS.get(net.name)
    # An edit can replace the cleaning report, so that only the name is left to compare.
    if dataset and (net.is_edited or net.cleaning.rows == dataset.row_count):
        return dataset
    # Loading a planted network without direction gives it a cleaning report.
    if dataset and _is_planted(net):
        return dataset
    return None


def _is_planted(net: SignedNetwork) -> bool:
    return {"density", "noise"} <= net.provenance.keys()


def _describe_source(net: SignedNetwork) -> str:
    dataset = _find_dataset(net)
    if dataset and dataset.is_remote:
        return dataset.citation
    is_grown = net.name in MECHANISMS and "network_seed" in net.provenance
    if not (dataset or is_grown):
        return ""
    parameters = [
        f"{label} = {net.provenance[name]}"
        for name, label in _GENERATOR_PARAMETER_LABELS.items()
        if name in net.provenance
    ]
    is_original = dataset and HAO.label not in dataset.citation
    source = "generated" if is_original else f"generated after {HAO.label}"
    return f"{source}, with {join_words(parameters)}" if parameters else source


def _list_dyad_sentences(net: SignedNetwork) -> list[str]:
    if not (net.directed and net.n_edges):
        return []
    counts = count_dyads(net)
    mutual_count = counts["mutual_positive"] + counts["mutual_negative"]
    return [
        f"It has {format_count(counts['one_way'], 'one-way edge')}, "
        f"{format_count(mutual_count, 'mutual tie')} (an edge each way, of one sign) and "
        f"{format_count(counts['conflicting'], 'conflicting pair')} (of opposite signs)."
    ]


def _list_correlation_sentences(net: SignedNetwork) -> list[str]:
    provenance = net.provenance
    if not net.is_correlation:
        return []
    if "observations" not in provenance:
        return ["Its signs are those of a correlation matrix."]
    sentences = [
        "Its nodes are variables, and its signs are those of their "
        f"{provenance['method'].capitalize()} correlations over "
        f"{format_count(provenance['observations'], 'observation')}."
    ]
    if omitted_columns := provenance.get("omitted_columns"):
        sentences.append(f"These columns were not used: {omitted_columns}.")
    if missing_codes := provenance.get("missing"):
        sentences.append(f"The codes for missing values were {missing_codes}.")
    if missing_count := provenance.get("missing_values"):
        sentences.append(
            f"With {format_count(missing_count, 'value')} missing, each correlation used the "
            "observations that had both variables."
        )
    return sentences


def _list_derivation_sentences(net: SignedNetwork) -> list[str]:
    """Say how a control or a planted network was made, which its parameters do not."""
    dataset = _find_dataset(net)
    if dataset and _is_planted(net):
        rule = _describe_planted_rule(net.provenance.get("planted_count"))
        return [f"Before the random flips, a directed edge was positive if {rule}."]
    if dataset and net.name in _DERIVED_DATASETS:
        return [f"It is {dataset.description[0].lower()}{dataset.description[1:]}"]
    return []


def _describe_planted_rule(faction_count: int | None) -> str:
    if faction_count is None:
        return "it pointed to a node of higher rank"
    if faction_count == 1:
        return "its nodes were in the same faction, as all nodes were"
    count_text = _FACTION_COUNT_WORDS.get(faction_count, f"{faction_count:,}")
    return f"its nodes were in the same one of {count_text} factions"


def describe_cleaning_reasons(directed: bool) -> dict[str, str]:
    """Return the phrase for each count of rows in `Cleaning`, by its field's name."""
    pair = "an ordered pair" if directed else "a pair"
    return {
        "notes": "dropped for being a title or note",
        "unsigned": "dropped for a zero or missing sign",
        "loops": "dropped for being a self-loop",
        "below_threshold": "dropped below the threshold",
        "conflicts": f"dropped because the {pair.partition(' ')[2]} had both signs",
        "repeats": f"merged for repeating {pair}",
    }


def list_cleaning_changes(counts_by_reason: Mapping[str, int]) -> list[str]:
    """Return a clause for each reason that has any rows."""
    return [
        f"{count:,} {'was' if count == 1 else 'were'} {reason}"
        for reason, count in counts_by_reason.items()
        if count
    ]


def _list_cleaning_sentences(net: SignedNetwork) -> list[str]:
    cleaning = net.cleaning
    sentences = []
    article, pair = ("an", "ordered pair") if net.directed else ("a", "pair")
    if net.provenance.get("unsigned"):
        sentences.append("The input had no signs, so every edge was taken as positive.")
    if threshold := net.provenance.get("threshold"):
        weight = "correlation" if net.is_correlation else "weight"
        sentences.append(f"An edge required an absolute {weight} of at least {threshold:g}.")
    if cleaning.direction_ignored:
        sentences.append("Direction was ignored.")
    if (conflicts := net.provenance.get("conflicts")) in _CONFLICT_RULES:
        sentences.append(
            f"{article.capitalize()} {pair} with both signs {_CONFLICT_RULES[conflicts]}."
        )

    reasons = describe_cleaning_reasons(net.directed)
    if net.provenance.get("unsigned"):
        reasons["unsigned"] = "dropped for a zero or missing weight"
    if changes := list_cleaning_changes(
        {text: getattr(cleaning, name) for name, text in reasons.items()}
    ):
        sentences.append(f"Of {format_count(cleaning.rows, 'input row')}, {join_words(changes)}.")
    if cleaning.outside_nodes:
        sentences.append(
            f"Only the largest {'weakly ' * net.directed}connected component was kept, which "
            "removed "
            f"{format_count(cleaning.outside_nodes, 'node')} and "
            f"{format_count(cleaning.outside_edges, 'edge')}."
        )
    return sentences


def _list_edit_sentences(net: SignedNetwork) -> list[str]:
    """Describe the edits in `net.provenance`, in the order that they were made."""
    provenance = net.provenance
    sentences = []
    if rows := list_recorded_flips(provenance):
        sentence = f"We reversed the sign of {format_count(len(rows), 'edge')}"
        # After another edit, the rows no longer index the edges of `net`.
        if len(rows) <= _MAX_LISTED_EDGES and not net.is_edited:
            link = " to " if net.directed else "–"
            pairs = [
                f"{net.labels[net.source[row]]}{link}{net.labels[net.target[row]]}" for row in rows
            ]
            sentence += f" ({', '.join(pairs)})"
        sentences.append(f"{sentence}.")
    if name := provenance.get("randomized_by"):
        title = NULL_TITLES.get(name, name)
        moves = f", {format_count(provenance['moves'], 'move')}" if "moves" in provenance else ""
        sentences.append(
            f"It was randomised under the null model {title} "
            f"(seed {provenance['randomized_seed']}{moves})."
        )
    if edits := provenance.get("edits"):
        sentences.append(f"These operations were applied to it, in order: {edits}.")
    return sentences
