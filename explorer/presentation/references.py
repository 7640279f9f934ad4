"""The works that a methods paragraph can cite, and their BibTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.core.version import __version__

_MAX_NAMED_AUTHORS = 3
# BibTeX sorts and abbreviates by bytes, so an accent is a command in braces.
_ACCENTS = str.maketrans({"á": r"{\'a}", "é": r"{\'e}", "ô": r"{\^o}", "ü": r"{\"u}"})


def join_words(words: Sequence[str]) -> str:
    """Join `words` with commas, and with "and" before the last.

    Examples
    --------
    >>> join_words(["a"]), join_words(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class Reference:
    """A BibTeX entry. Its `author` field is a list of "Family, Given" with " and " between."""

    entry_type: str
    key: str
    fields: Mapping[str, str]
    custom_label: str = ""

    @property
    def label(self) -> str:
        """The text that cites the work, such as "Hao and Kovács 2024"."""
        if self.custom_label:
            return self.custom_label
        names = [author.partition(",")[0] for author in self.fields["author"].split(" and ")]
        authors = join_words(names) if len(names) <= _MAX_NAMED_AUTHORS else f"{names[0]} et al."
        return f"{authors} {self.fields['year']}"

    def format_bibtex(self) -> str:
        """Return the entry as ASCII text."""
        lines = [f"  {name} = {{{value}}}," for name, value in self.fields.items()]
        return "\n".join([f"@{self.entry_type}{{{self.key},", *lines, "}"]).translate(_ACCENTS)


SOFTWARE = Reference(
    "misc",
    "triadexplorer",
    {
        "author": "{The Triad Explorer contributors}",
        "title": "{Triad Explorer}",
        "howpublished": f"Software, version {__version__}",
    },
    custom_label=f"Triad Explorer {__version__}",
)
LESKOVEC = Reference(
    "inproceedings",
    "leskovec2010signed",
    {
        "author": "Leskovec, Jure and Huttenlocher, Daniel and Kleinberg, Jon",
        "title": "Signed networks in social media",
        "booktitle": "Proceedings of the SIGCHI Conference on Human Factors in Computing Systems",
        "pages": "1361--1370",
        "year": "2010",
    },
)
HAO = Reference(
    "article",
    "hao2024proper",
    {
        "author": "Hao, Bingjie and Kovács, István A.",
        "title": "Proper network randomization is key to assessing social balance",
        "journal": "Science Advances",
        "volume": "10",
        "number": "18",
        "pages": "eadj0104",
        "year": "2024",
        "doi": "10.1126/sciadv.adj0104",
    },
)
WESTFALL = Reference(
    "book",
    "westfall1993resampling",
    {
        "author": "Westfall, Peter H. and Young, S. Stanley",
        "title": "Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment",
        "publisher": "Wiley",
        "year": "1993",
    },
)
BABAEE = Reference(
    "article",
    "babaee2022individual",
    {
        "author": "Babaee, Zahra and Bagherikalhor, Mahsa and Elyasizad, Leila "
        "and Niry, Mohammad Dehghan and Jafari, G. Reza",
        "title": "Individual versus social benefit on the heterogeneous networks",
        "journal": "Physical Review E",
        "volume": "105",
        "pages": "044307",
        "year": "2022",
        "doi": "10.1103/PhysRevE.105.044307",
    },
)
STRAUSS = Reference(
    "article",
    "strauss1986general",
    {
        "author": "Strauss, D.",
        "title": "On a general class of models for interaction",
        "journal": "SIAM Review",
        "volume": "28",
        "number": "4",
        "pages": "513--527",
        "year": "1986",
        "doi": "10.1137/1028156",
    },
)
METROPOLIS = Reference(
    "article",
    "metropolis1953equation",
    {
        "author": "Metropolis, Nicholas and Rosenbluth, Arianna W. and Rosenbluth, Marshall N. "
        "and Teller, Augusta H. and Teller, Edward",
        "title": "Equation of state calculations by fast computing machines",
        "journal": "The Journal of Chemical Physics",
        "volume": "21",
        "number": "6",
        "pages": "1087--1092",
        "year": "1953",
        "doi": "10.1063/1.1699114",
    },
)
DOREIAN = Reference(
    "article",
    "doreian1996partitioning",
    {
        "author": "Doreian, Patrick and Mrvar, Andrej",
        "title": "A partitioning approach to structural balance",
        "journal": "Social Networks",
        "volume": "18",
        "number": "2",
        "pages": "149--168",
        "year": "1996",
        "doi": "10.1016/0378-8733(95)00259-6",
    },
)
BENJAMINI = Reference(
    "article",
    "benjamini1995controlling",
    {
        "author": "Benjamini, Yoav and Hochberg, Yosef",
        "title": "Controlling the false discovery rate: "
        "A practical and powerful approach to multiple testing",
        "journal": "Journal of the Royal Statistical Society: Series B (Methodological)",
        "volume": "57",
        "number": "1",
        "pages": "289--300",
        "year": "1995",
        "doi": "10.1111/j.2517-6161.1995.tb02031.x",
    },
)
ESTRADA = Reference(
    "article",
    "estrada2014walk",
    {
        "author": "Estrada, Ernesto and Benzi, Michele",
        "title": "Walk-based measure of balance in signed networks: "
        "Detecting lack of balance in social networks",
        "journal": "Physical Review E",
        "volume": "90",
        "pages": "042802",
        "year": "2014",
        "doi": "10.1103/PhysRevE.90.042802",
    },
)
KUNEGIS = Reference(
    "inproceedings",
    "kunegis2010spectral",
    {
        "author": "Kunegis, Jérôme and Schmidt, Stephan and Lommatzsch, Andreas "
        "and Lerner, Jürgen and De Luca, Ernesto W. and Albayrak, Sahin",
        "title": "Spectral analysis of signed graphs for clustering, prediction and visualization",
        "booktitle": "Proceedings of the 2010 SIAM International Conference on Data Mining",
        "pages": "559--570",
        "year": "2010",
    },
)
VIRNAU = Reference(
    "article",
    "virnau2004calculation",
    {
        "author": "Virnau, Peter and Müller, Marcus",
        "title": "Calculation of free energy through successive umbrella sampling",
        "journal": "The Journal of Chemical Physics",
        "volume": "120",
        "pages": "10925",
        "year": "2004",
        "doi": "10.1063/1.1739216",
    },
)
BENNETT = Reference(
    "article",
    "bennett1976efficient",
    {
        "author": "Bennett, Charles H.",
        "title": "Efficient estimation of free energy differences from {Monte Carlo} data",
        "journal": "Journal of Computational Physics",
        "volume": "22",
        "number": "2",
        "pages": "245--268",
        "year": "1976",
        "doi": "10.1016/0021-9991(76)90078-4",
    },
)
IKEDA = Reference(
    "article",
    "strauss1990pseudolikelihood",
    {
        "author": "Strauss, David and Ikeda, Michael",
        "title": "Pseudolikelihood estimation for social networks",
        "journal": "Journal of the American Statistical Association",
        "volume": "85",
        "number": "409",
        "pages": "204--212",
        "year": "1990",
        "doi": "10.1080/01621459.1990.10475327",
    },
)
GEYER = Reference(
    "article",
    "geyer1992constrained",
    {
        "author": "Geyer, Charles J. and Thompson, Elizabeth A.",
        "title": "Constrained {Monte Carlo} maximum likelihood for dependent data",
        "journal": "Journal of the Royal Statistical Society: Series B (Methodological)",
        "volume": "54",
        "number": "3",
        "pages": "657--699",
        "year": "1992",
    },
)
HANDCOCK = Reference(
    "techreport",
    "handcock2003assessing",
    {
        "author": "Handcock, Mark S.",
        "title": "Assessing degeneracy in statistical models of social networks",
        "institution": "Center for Statistics and the Social Sciences, University of Washington",
        "type": "Working Paper",
        "number": "39",
        "year": "2003",
    },
)
HUNTER = Reference(
    "article",
    "hunter2008goodness",
    {
        "author": "Hunter, David R. and Goodreau, Steven M. and Handcock, Mark S.",
        "title": "Goodness of fit of social network models",
        "journal": "Journal of the American Statistical Association",
        "volume": "103",
        "number": "481",
        "pages": "248--258",
        "year": "2008",
        "doi": "10.1198/016214507000000446",
    },
)
PADGETT = Reference(
    "article",
    "padgett1993robust",
    {
        "author": "Padgett, John F. and Ansell, Christopher K.",
        "title": "Robust action and the rise of the {Medici}, 1400--1434",
        "journal": "American Journal of Sociology",
        "volume": "98",
        "number": "6",
        "pages": "1259--1319",
        "year": "1993",
    },
)
BREIGER = Reference(
    "article",
    "breiger1986cumulated",
    {
        "author": "Breiger, Ronald L. and Pattison, Philippa E.",
        "title": "Cumulated social roles: The duality of persons and their algebras",
        "journal": "Social Networks",
        "volume": "8",
        "number": "3",
        "pages": "215--256",
        "year": "1986",
    },
)
ZACHARY = Reference(
    "article",
    "zachary1977information",
    {
        "author": "Zachary, Wayne W.",
        "title": "An information flow model for conflict and fission in small groups",
        "journal": "Journal of Anthropological Research",
        "volume": "33",
        "number": "4",
        "pages": "452--473",
        "year": "1977",
    },
)

# Each `Dataset.citation` contains the label of its references.
_DATASET_REFERENCES = (
    Reference(
        "article",
        "read1954cultures",
        {
            "author": "Read, Kenneth E.",
            "title": "Cultures of the {Central Highlands}, {New Guinea}",
            "journal": "Southwestern Journal of Anthropology",
            "volume": "10",
            "number": "1",
            "pages": "1--43",
            "year": "1954",
            "doi": "10.1086/soutjanth.10.1.3629074",
        },
    ),
    Reference(
        "phdthesis",
        "sampson1968novitiate",
        {
            "author": "Sampson, Samuel F.",
            "title": "A Novitiate in a Period of Change: "
            "An Experimental and Case Study of Social Relationships",
            "school": "Cornell University",
            "year": "1968",
        },
    ),
    Reference(
        "inproceedings",
        "thomas2006get",
        {
            "author": "Thomas, Matt and Pang, Bo and Lee, Lillian",
            "title": "Get out the vote: "
            "Determining support or opposition from {Congressional} floor-debate transcripts",
            "booktitle": "Proceedings of the 2006 Conference on "
            "Empirical Methods in Natural Language Processing",
            "pages": "327--335",
            "year": "2006",
        },
    ),
    Reference(
        "inproceedings",
        "kumar2016edge",
        {
            "author": "Kumar, Srijan and Spezzano, Francesca and Subrahmanian, V. S. "
            "and Faloutsos, Christos",
            "title": "Edge weight prediction in weighted signed networks",
            "booktitle": "IEEE 16th International Conference on Data Mining (ICDM)",
            "pages": "221--230",
            "year": "2016",
        },
    ),
    LESKOVEC,
    Reference(
        "article",
        "neal2020sign",
        {
            "author": "Neal, Zachary P.",
            "title": "A sign of the times? {Weak} and strong polarization in the {U.S. Congress}, "
            "1973--2016",
            "journal": "Social Networks",
            "volume": "60",
            "pages": "103--112",
            "year": "2020",
            "doi": "10.1016/j.socnet.2018.07.007",
        },
    ),
    Reference(
        "article",
        "aref2020detecting",
        {
            "author": "Aref, Samin and Neal, Zachary",
            "title": "Detecting coalitions by optimally partitioning signed networks of political "
            "collaboration",
            "journal": "Scientific Reports",
            "volume": "10",
            "number": "1",
            "year": "2020",
            "doi": "10.1038/s41598-020-58471-z",
        },
    ),
)
REFERENCES = (
    *_DATASET_REFERENCES,
    *(HAO, WESTFALL, DOREIAN, BENJAMINI, ESTRADA, KUNEGIS),
    *(VIRNAU, BENNETT, IKEDA, GEYER, HANDCOCK, HUNTER, PADGETT, BREIGER, ZACHARY),
    *(BABAEE, STRAUSS, METROPOLIS, SOFTWARE),
)


def find_references(text: str) -> list[Reference]:
    """Return the references whose label is in `text`, in order of first occurrence."""
    cited = [reference for reference in REFERENCES if reference.label in text]
    return sorted(cited, key=lambda reference: text.index(reference.label))
