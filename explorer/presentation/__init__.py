"""Colors, labels, number formats and plot data that panels, figures and exports share."""
