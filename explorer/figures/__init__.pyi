from .balance import fold_changes as fold_changes
from .balance import null_histogram as null_histogram
from .degrees import degree_correlation as degree_correlation
from .degrees import degree_distribution as degree_distribution
from .networks import growth_figure as growth_figure
from .nulls import null_models as null_models
from .overview import overview_figure as overview_figure
