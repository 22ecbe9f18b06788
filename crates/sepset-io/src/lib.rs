//! Reading tables, covariance files and background knowledge for sepset.
