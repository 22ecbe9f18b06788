pub(super) const SIMULATED: &[[f64; 7]] = &[[0.5, 1.0, 10.0, 1.0, 1.0, 1.0, 1.0]];
