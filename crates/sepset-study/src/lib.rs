//! Contamination studies, influence and the bootstrap for graphical model selection.
