//! The minimum covariance determinant, robust estimators for mixed data, and outlier detection.
