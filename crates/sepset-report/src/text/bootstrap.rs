//! Edge frequencies over resamples.
