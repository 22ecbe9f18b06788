//! Covariance selection: maximum likelihood for undirected Gaussian graphical models.
