//! Gaussian ancestral graph models: fitting, inference, simulation and the moves of their search.
