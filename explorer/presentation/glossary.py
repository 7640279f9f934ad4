"""The one definition of each term that the pages use."""

from typing import NamedTuple

from explorer.presentation.z_scores import SIGNIFICANCE_RULE


class Term(NamedTuple):
    """A glossary entry. `pattern` is a regular expression for its spellings in a sentence."""

    title: str
    pattern: str
    definition: str


_SIGNED_TERMS = {
    "balanced": Term(
        "Balanced",
        "(?:[Uu]nb|[Bb])alanced",
        "A pattern is balanced if each of its loops has an even number of negative edges, as when "
        "two friends share an enemy. Otherwise it is unbalanced.",
    ),
    "strong-balance": Term(
        "Strong balance",
        "[Ss]trong(?: balance|ly balanced|(?= and weak))",
        "The theory that both unbalanced triangles, ++− and −−−, are rare. A network with no "
        "unbalanced loop splits into at most two factions.",
    ),
    "weak-balance": Term(
        "Weak balance",
        "[Ww]eak(?: balance|ly balanced)",
        "The milder theory that only ++− is rare: two of your friends are seldom enemies. Three "
        "mutual enemies are allowed, and so is any number of factions.",
    ),
    "faction": Term(
        "Faction",
        "[Ff]actions?",
        "A group with friendly edges inside it, and hostile edges to the other groups.",
    ),
    "frustration": Term(
        "Frustration index",
        "[Ff]rustration(?: index)?",
        "The fewest edges whose signs would have to change for the network to split perfectly "
        "into two factions, or into a stated number. It is 0 for a perfectly balanced network.",
    ),
    "frustrated": Term(
        "Frustrated",
        "[Ff]rustrated",
        "An edge that does not fit the factions: hostile within one, or friendly between two.",
    ),
    "walk-balance": Term(
        "Walk balance",
        "[Ww]alk balance",
        "Balance over closed walks of every length, of which the short ones count most. It is 1 "
        "for a perfectly balanced network, and near 0 if the walks' signs cancel.",
    ),
    "conflict": Term(
        "Algebraic conflict",
        "[Aa]lgebraic conflict",
        "The least tension when each node takes a position on one line, friends close together and "
        "enemies opposite. It is 0 if any connected part of the network is perfectly balanced.",
    ),
    "degree": Term("Degree", "[Dd]egrees?", "A node's number of edges, of either sign."),
    "signed-degree": Term(
        "Signed degree",
        "[Ss]igned degrees?",
        "A node's number of friends, k₊, and its number of enemies, k₋.",
    ),
    "topology": Term("Topology", "[Tt]opology", "Who is tied to whom, whatever the signs."),
    "null-model": Term(
        "Null model",
        "[Nn]ull(?: models?|s)?",
        "A recipe for random networks, called samples, that keep some features of the real one. "
        "It says what “by chance” means, so another null model can give another verdict.",
    ),
    "rewire": Term(
        "Rewire",
        "[Rr]ewire",
        "The null model that moves edges at random. Each node keeps its number of edges, but not "
        "its neighbours or its numbers of friends and enemies.",
    ),
    "sign-shuffle": Term(
        "Sign shuffle",
        "[Ss]ign shuffle",
        "The null model that leaves the edges where they are, and deals out their signs at "
        "random. It forgets that some nodes are friendlier than others.",
    ),
    "signed-rewire": Term(
        "Signed rewire",
        "[Ss]igned rewire",
        "The null model that moves positive and negative edges separately. Each node keeps its "
        "numbers of friends and enemies, but not its neighbours.",
    ),
    "stp": Term(
        "STP",
        "STP",
        "Signed degree and topology preserving: the null model in which each node keeps its "
        "neighbours, and on average its numbers of friends and enemies.",
    ),
    "stp-exact": Term(
        "STP exact",
        "STP exact",
        "The null model in which each node keeps its neighbours, and in every sample exactly its "
        "numbers of friends and enemies. Only which neighbours are the enemies is left to chance. "
        "With direction, it keeps these for arrows in, arrows out and mutual ties separately.",
    ),
    "sb": Term(
        "SB",
        "SB(?: reference| reversed| rewired)?",
        "Strongly balanced. SB reference is generated with two factions and no unbalanced loop, "
        "so a sound test must find balance in it. SB reversed and SB rewired are controls made "
        "from it, with the signs reversed or the edges moved at random.",
    ),
    "ec": Term(
        "EC",
        "EC(?: reference)?",
        "Edge copying. EC reference is grown by newcomers who each meet one node, and copy a "
        "friend's ties as they are, or an enemy's reversed.",
    ),
    "square": Term(
        "square", "[Ss]quares?", "Four nodes in a ring. The signs are read round the ring."
    ),
    "squareZ": Term(
        "squareZ",
        "[Ss]quareZ",
        "Four nodes in a ring with one diagonal, which makes two triangles. The last sign is the "
        "diagonal's.",
    ),
    "squareX": Term(
        "squareX",
        "[Ss]quareX",
        "Four nodes in a ring with both diagonals, so that all are tied. The last two signs are "
        "the diagonals'.",
    ),
    "graphlet": Term(
        "Graphlet",
        "[Gg]raphlets?",
        "A pattern with exactly the edges drawn: a square that has a diagonal is not a square.",
    ),
    "motif": Term(
        "Motif",
        "[Mm]otifs?",
        "A pattern with at least the edges drawn: a square that has a diagonal is still a square.",
    ),
}

_DIRECTION_AND_TIME_TERMS = {
    "status": Term(
        "Status",
        "[Ss]tatus(?:-consistent)?",
        "The theory that a positive arrow points up to someone of higher rank, and a negative "
        "arrow down. A pattern is status-consistent if some ranking explains all its arrows.",
    ),
    "semicycle": Term(
        "Semicycle",
        "[Ss]emicycles?",
        "Three nodes with one arrow chosen between each two. There are 12 kinds: 8 in which one "
        "node sends two arrows (030T), and 4 in which the arrows form a loop (030C).",
    ),
    "closed-triad": Term(
        "Closed triad",
        "[Cc]losed triads?",
        "Three nodes, each two of them tied, with all the arrows among them. There are 96 kinds. "
        "A family's code, such as 120D, counts its mutual, one-way and absent ties.",
    ),
    "mutual-tie": Term(
        "Mutual tie",
        "[Mm]utual ties?",
        "Arrows both ways between two nodes. They usually have the same sign, as feelings are "
        "returned. A pair whose two signs differ is called conflicting.",
    ),
    "stp-in-out": Term(
        "STP in-out",
        "STP in-out",
        "The null model in which each node sends and receives its own numbers of positive and "
        "negative arrows. It forgets that feelings are returned, so it finds patterns that are "
        "not there.",
    ),
    "permutation": Term(
        "Permutation",
        "Permutation",
        "The null model for correlations. It shuffles each variable's values separately, and "
        "builds the network again, which shows what unrelated variables would give.",
    ),
    "balanced-share": Term(
        "Balanced share",
        "[Bb]alanced shares?",
        "The fraction of triangles that are balanced. It is high in any network with few negative "
        "edges, so read it beside the null model's.",
    ),
}

_STATISTICAL_TERMS = {
    "z": Term(
        "z-score",
        "z(?:-scores?)?",
        "How far a count lies from the mean of the random samples, in standard deviations. Above "
        "+2 the pattern is more frequent than by chance, and below −2 it is rarer.",
    ),
    "formula-z": Term(
        "Formula z",
        "[Ff]ormula z",
        "A triangle's z-score from a formula for the null model's mean and variance. It needs no "
        "samples, so it has no sampling error.",
    ),
    "significant": Term(
        "Significant",
        "[Ss]ignificant(?:ly)?",
        f"Too far from the samples to put down to chance: {SIGNIFICANCE_RULE}. It is marked *.",
    ),
    "p": Term(
        "P",
        "P",
        "How often a random sample is at least as extreme as the real count. With n samples it "
        "cannot fall below 1 / (n + 1).",
    ),
    "p-family": Term(
        "P family",
        "P family",
        "The chance that any pattern of the same family would stand out this far by luck. It "
        "allows for testing several patterns at once.",
    ),
    "false-discovery": Term(
        "False discovery rate",
        "[Ff]alse discovery rate",
        "When many actors are tested, some stand out by luck. At a rate of 5%, those are on "
        "average at most 5% of the ones marked *.",
    ),
    "fold": Term("Fold", "Fold|[Ff]old changes?", "The real count divided by the samples' mean."),
    "autocorrelation": Term(
        "Autocorrelation",
        "[Aa]utocorrelation",
        "How much each sample resembles the one before it. Near 0, they are as good as "
        "independent.",
    ),
    "seed": Term(
        "Seed", "[Ss]eed", "The start of the random numbers. The same seed gives the same samples."
    ),
}

_STRAUSS_TERMS = {
    "two-star": Term(
        "Two-star",
        "[Tt]wo-stars?",
        "Two links that share a node, so that one more link would close a triangle. Their "
        "density, q, is near 0 in a sparse network and near 1 in a dense one.",
    ),
    "mean-field": Term(
        "Mean field",
        "[Mm]ean[- ]field",
        "The theory in which each link feels only the average of the others. It ignores chance "
        "fluctuations, and gives the lines of the plot.",
    ),
    "metropolis": Term(
        "Metropolis",
        "Metropolis",
        "The simulation. It picks a pair at random, and adds or removes its link: always if that "
        "pays, and sometimes if it does not.",
    ),
    "hysteresis": Term(
        "Hysteresis",
        "[Hh]ysteresis",
        "Memory of the past. The network fills at one α as the reward rises, but empties only at "
        "a lower α as it falls. In between, its state depends on where it came from.",
    ),
    "metastable": Term(
        "Metastable",
        "[Mm]etastab(?:le|ility)",
        "Lasting a very long time although another state is possible at the same settings. Only "
        "a rare, large fluctuation ends it.",
    ),
    "coexistence": Term(
        "Coexistence",
        "[Cc]oexistence",
        "The range of α in which theory allows both a sparse and a dense network.",
    ),
    "unstable": Term(
        "Unstable branch",
        "[Uu]nstable(?: branch)?|[Tt]ipping point",
        "The tipping point between the sparse and the dense state. The smallest push from it "
        "grows, so no network stays there.",
    ),
    "free-energy": Term(
        "Free energy",
        "[Ff]ree energy",
        "Minus the logarithm of the chance of a number of links. The network rests in a well, "
        "where that chance is highest.",
    ),
    "barrier": Term(
        "Barrier",
        "[Bb]arrier",
        "The rise in free energy between two wells. Each unit makes the wait for a crossing about "
        "2.7 times as long.",
    ),
    "degenerate": Term(
        "Degenerate",
        "[Dd]egenerate",
        "A fit whose model makes networks unlike the observed one, usually nearly empty or "
        "complete. The model is then wrong for these data, and more computing does not help.",
    ),
    "critical-point": Term(
        "Critical point",
        "[Cc]ritical point",
        "The setting at which the jump between sparse and dense shrinks to nothing. With cheaper "
        "links, the network fills smoothly.",
    ),
    "disorder": Term(
        "Disorder", "[Dd]isorder", "The differences between the links' costs. Their spread is σ."
    ),
    "backbone": Term(
        "Backbone",
        "[Bb]ackbone",
        "The cheapest links, which are present most of the time even in a sparse network.",
    ),
    "sweep": Term(
        "Sweep", "[Ss]weeps?", "The simulation's unit of time: one attempt for each pair of nodes."
    ),
}

SECTIONS = {
    "Signed networks": _SIGNED_TERMS,
    "Direction and time": _DIRECTION_AND_TIME_TERMS,
    "Statistics": _STATISTICAL_TERMS,
    "The Strauss model": _STRAUSS_TERMS,
}
GLOSSARY = {key: term for terms in SECTIONS.values() for key, term in terms.items()}
