//! Maximising the likelihood of one district, given its parents, from one start or several.

use rand::RngExt;
use sepset_core::Status;
use sepset_core::random::stream;
use sepset_linalg::Matrix;

use super::direct;
use super::icf::Icf;
use super::information::parameters;
use super::tableau::{Equation, Tableau};

/// The largest violation of a likelihood equation, as a correlation, in a converged fit. The
/// deviance is then right to about n × 10⁻¹⁴.
const TOLERANCE: f64 = 1e-7;
/// Sweeps after which ICF counts as slow.
const PATIENCE: usize = 96;
const MOST_SWEEPS: usize = 5000;
/// A further start whose parameters all come this near to the best mode is bound for it.
const SAME_MODE: f64 = 0.02;

/// How the likelihood of a district is maximised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Maximizer {
    /// Iterative conditional fitting, which hands a slow district to the direct maximiser.
    #[default]
    Auto,
    /// Iterative conditional fitting alone.
    Icf,
    /// Preconditioned L-BFGS over all the parameters of a district.
    Direct,
}

impl std::str::FromStr for Maximizer {
    type Err = sepset_core::Error;

    /// Reads `auto`, `icf` or `direct`.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = [("auto", Self::Auto), ("icf", Self::Icf), ("direct", Self::Direct)];
        let found = known.iter().find(|entry| entry.0 == name);
        found.map(|entry| entry.1).ok_or_else(|| sepset_core::Error::NotRegistered {
            kind: "maximizer",
            name: name.to_owned(),
            known: known.map(|entry| entry.0.to_owned()).into(),
        })
    }
}

/// Where a climb ended.
pub(crate) struct Mode {
    pub equations: Vec<Equation>,
    /// log det Ω + tr(Ω⁻¹ Cov(ε)).
    pub cost: f64,
    pub status: Status,
    /// Whether some other start ended at a lower maximum.
    pub has_rival: bool,
}

/// Fits equations that start with B = 0 and Ω = I, then tries `restarts` random starts.
pub(crate) fn fit(
    correlation: &Matrix,
    blank: Vec<Equation>,
    maximizer: Maximizer,
    restarts: usize,
) -> Option<Mode> {
    let mut icf = Icf::default();
    let mut best = climb(&mut icf, Tableau::new(correlation, blank)?, maximizer)?;
    for restart in 0..restarts {
        let start = Tableau::new(correlation, scattered(&best.equations, restart as u64));
        let Some(mut tableau) = start else { continue };
        if !strays(&mut icf, &mut tableau, &best) {
            continue;
        }
        let Some(mut other) = climb(&mut icf, tableau, maximizer) else { continue };
        let both = best.status.is_maximum() && other.status.is_maximum();
        best.has_rival |= both && (other.cost - best.cost).abs() > 1e-8;
        if other.status.is_maximum() && other.cost < best.cost - 1e-10 {
            other.has_rival = best.has_rival;
            best = other;
        }
    }
    Some(best)
}

/// None if the likelihood is unbounded along the way.
fn climb(icf: &mut Icf, mut tableau: Tableau<'_>, maximizer: Maximizer) -> Option<Mode> {
    let mut status = match maximizer {
        Maximizer::Icf => icf.run(&mut tableau, TOLERANCE, MOST_SWEEPS),
        Maximizer::Auto => icf.run(&mut tableau, TOLERANCE, PATIENCE),
        Maximizer::Direct => Status::OutOfIterations,
    };
    if status == Status::OutOfIterations && maximizer != Maximizer::Icf {
        status = direct::maximize(&mut tableau, TOLERANCE);
    }
    // A line search cannot see gains below the rounding of the cost, but ICF needs none.
    if status == Status::OutOfIterations && maximizer != Maximizer::Icf {
        status = icf.run(&mut tableau, TOLERANCE, MOST_SWEEPS / 10);
    }
    let cost = tableau.cost();
    (status != Status::NoMle).then_some(Mode {
        equations: tableau.equations,
        cost,
        status,
        has_rival: false,
    })
}

/// Sweeps from another start, and tells whether it is still away from the best mode.
fn strays(icf: &mut Icf, tableau: &mut Tableau<'_>, best: &Mode) -> bool {
    let known = parameters(&best.equations);
    (0..PATIENCE / 4).all(|_| {
        icf.run(tableau, TOLERANCE, 1) != Status::NoMle && {
            let here = parameters(&tableau.equations);
            known.iter().zip(here).any(|(a, b)| (a.1 - b.1).abs() > SAME_MODE)
        }
    })
}

/// The same edges with random slopes and uncorrelated errors.
fn scattered(equations: &[Equation], task: u64) -> Vec<Equation> {
    let mut random = stream(0, task);
    let mut equations = equations.to_vec();
    for equation in &mut equations {
        equation.variance *= 10f64.powf(random.random_range(-1.0..0.5));
        equation.parents.iter_mut().for_each(|term| term.1 = random.random_range(-1.5..1.5));
        equation.spouses.iter_mut().for_each(|term| term.1 = 0.0);
    }
    equations
}
