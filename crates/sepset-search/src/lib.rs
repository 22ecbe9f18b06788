//! Search strategies and selection criteria for graphical models.
