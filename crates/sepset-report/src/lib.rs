//! Text, SVG, HTML and table output for the results of sepset.
