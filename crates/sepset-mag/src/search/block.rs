//! Refitting two vertices, and choosing their edges afresh, with all other equations held fixed.
//!
//! Given the other errors, the two are regressions on their parents X_u and on pseudo-variables Z_t
//! of their spouses. So ICF on the pair needs only the small covariance matrix of those terms, and
//! choosing edges is choosing regressors, by the sweep operator (Goodnight 1979). The result bounds
//! the likelihood of the new graph from below, and is close to it.

use sepset_linalg::{Matrix, axpy, dot};

use crate::fit::{SINGULAR, Tableau};

/// The term that stands for the bidirected edge within the pair. Terms 0 and 1 are the pair itself.
pub(super) const PARTNER: usize = 2;

/// A possible regressor: a variable as a parent, or its pseudo-variable as a spouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub vertex: usize,
    pub spouse: bool,
}

/// A term that one of the two may use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub term: usize,
    /// Its price with noise, in units of cost.
    pub price: f64,
    /// Whether it must be used.
    pub forced: bool,
    /// Whether the current graph has it.
    pub held: bool,
    pub chosen: bool,
}

/// The equation of one of the two.
#[derive(Default)]
pub(super) struct Side {
    pub offers: Vec<Offer>,
    /// The coefficient of each term.
    pub slopes: Vec<f64>,
    /// The error variance given the errors outside the pair.
    pub variance: f64,
    /// The same given the partner's too.
    pub innovation: f64,
}

/// The pair's problem, in storage that is reused.
#[derive(Default)]
pub(super) struct Block {
    pub terms: Vec<Term>,
    pub sides: [Side; 2],
    /// Multiplications so far.
    pub work: usize,
    /// The covariances of the terms, and K among the spouse terms, with the pair taken out.
    gram: Matrix,
    precision: Matrix,
    /// For each spouse term: its index, the regression of its Z on the pair's, and its covariances with them.
    spouses: Vec<(usize, [f64; 2], [f64; 2])>,
    swept: Matrix,
    pivot: Vec<f64>,
    floors: Vec<f64>,
    with_partner: Vec<f64>,
    shifts: Vec<f64>,
}

impl Block {
    /// Starts over with another pair.
    pub fn clear(&mut self, pair: [usize; 2]) {
        self.terms.clear();
        self.terms
            .extend([pair[0], pair[1], usize::MAX].map(|vertex| Term { vertex, spouse: false }));
        self.sides.iter_mut().for_each(|side| side.offers.clear());
    }

    /// The index of a term, which is added if it is new.
    pub fn index(&mut self, term: Term) -> usize {
        self.terms.iter().position(|&known| known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    /// Reads the terms' covariances from the tableau, and returns the pair's present cost.
    pub fn load(&mut self, tableau: &Tableau<'_>) -> f64 {
        let (size, pair) = (self.terms.len(), [self.terms[0].vertex, self.terms[1].vertex]);
        let k = pair.map(|a| pair.map(|b| tableau.precision(a, b)));
        let m = pair.map(|a| pair.map(|b| tableau.with_pseudo(a, b)));
        let determinant = k[0][0] * k[1][1] - k[0][1] * k[1][0];
        let solve = |[x, y]: [f64; 2]| {
            [(k[1][1] * x - k[0][1] * y) / determinant, (k[0][0] * y - k[1][0] * x) / determinant]
        };
        self.gram.reset(size, size);
        self.precision.reset(size, size);
        self.spouses.clear();
        for (i, term) in self.terms.iter().enumerate().filter(|(_, term)| term.spouse) {
            let slopes = solve(pair.map(|a| tableau.precision(a, term.vertex)));
            let with = pair.map(|a| tableau.with_pseudo(a, term.vertex));
            self.spouses.push((i, slopes, with));
        }
        let rows = pair.map(|a| tableau.with_variables(a));
        let variables =
            self.terms.iter().enumerate().filter(|&(j, term)| !term.spouse && j != PARTNER);
        for (j, &Term { vertex: u, .. }) in variables.clone() {
            let (covariances, with_pair) = (tableau.covariance.row(u), [rows[0][u], rows[1][u]]);
            variables.clone().for_each(|(i, term)| self.gram[(j, i)] = covariances[term.vertex]);
            for (i, slopes, _) in &self.spouses {
                let entry =
                    tableau.with_variables(self.terms[*i].vertex)[u] - dot(slopes, &with_pair);
                (self.gram[(*i, j)], self.gram[(j, *i)]) = (entry, entry);
            }
        }
        for (at, (i, slopes, with)) in self.spouses.iter().enumerate() {
            let t = self.terms[*i].vertex;
            let left = [with[0] - dot(&m[0], slopes), with[1] - dot(&m[1], slopes)];
            let coupling = pair.map(|a| tableau.precision(a, t));
            for (j, their_slopes, their_with) in &self.spouses[..=at] {
                let u = self.terms[*j].vertex;
                let entry =
                    tableau.with_pseudo(t, u) - dot(slopes, their_with) - dot(their_slopes, &left);
                (self.gram[(*i, *j)], self.gram[(*j, *i)]) = (entry, entry);
                let entry = tableau.precision(t, u) - dot(their_slopes, &coupling);
                (self.precision[(*i, *j)], self.precision[(*j, *i)]) = (entry, entry);
            }
        }
        self.work +=
            8 * size * size + (self.spouses.len() + 2).pow(2) * tableau.covariance.rows() / 6;
        solve(m[0])[0] + solve(m[1])[1] - determinant.ln()
    }

    /// Chooses and fits both equations, the first before the second. Returns the pair's new cost;
    /// none if a forced term is redundant.
    pub fn optimize(&mut self, most_regressors: usize) -> Option<f64> {
        self.fit(0, false, most_regressors)?;
        let cost = self.fit(1, true, most_regressors)?;
        let second = &self.sides[1];
        if second.variance - second.innovation < 1e-4 * second.variance {
            return Some(cost);
        }
        self.fit(0, true, most_regressors)?;
        self.fit(1, true, most_regressors)
    }

    /// One ICF step with selection, given the partner's equation or without it.
    fn fit(&mut self, own: usize, given_partner: bool, most_regressors: usize) -> Option<f64> {
        let partner_cost = self.fill(own, given_partner);
        let last = self.sides[own].offers.len();
        let mut count = 0;
        for at in 0..last {
            let Offer { term, forced, chosen, .. } = self.sides[own].offers[at];
            if term == PARTNER && !given_partner {
                continue;
            }
            let enters = chosen && self.residual_after(at, false).is_some();
            if forced && !enters {
                return None;
            } else if enters {
                self.sweep(at);
                count += 1;
            }
            self.sides[own].offers[at].chosen = enters;
        }
        for _ in 0..2 * last {
            let mut best = (self.swept[(last, last)] * (1.0 - 1e-12), None);
            for (at, offer) in self.sides[own].offers.iter().enumerate() {
                if offer.forced || !offer.chosen && count >= most_regressors {
                    continue;
                }
                let Some(residual) = self.residual_after(at, offer.chosen) else { continue };
                // e^price, to second order.
                let factor = 1.0 + offer.price * (1.0 + 0.5 * offer.price);
                let priced = if offer.chosen { residual / factor } else { residual * factor };
                if priced < best.0 {
                    best = (priced, Some(at));
                }
            }
            let Some(at) = best.1 else { break };
            self.sweep(at);
            let chosen = &mut self.sides[own].offers[at].chosen;
            *chosen = !*chosen;
            count = if *chosen { count + 1 } else { count - 1 };
        }
        let partner_variance = self.sides[1 - own].variance;
        let side = &mut self.sides[own];
        side.slopes.clear();
        side.slopes.resize(self.terms.len(), 0.0);
        for (at, offer) in side.offers.iter().enumerate() {
            if offer.chosen && (given_partner || offer.term != PARTNER) {
                side.slopes[offer.term] = self.swept[(at, last)];
            }
        }
        side.innovation = self.swept[(last, last)];
        side.variance = side.innovation;
        if given_partner {
            side.variance += dot(&side.slopes, &self.shifts).powi(2) * partner_variance;
        }
        (count <= most_regressors).then(|| partner_cost + side.innovation.ln() + 1.0)
    }

    /// Fills the matrix to be swept: the offers, then the vertex itself. Putting the partner's
    /// equation back adds a multiple of its residual to each pseudo-variable. Returns the partner's cost.
    fn fill(&mut self, own: usize, given_partner: bool) -> f64 {
        let (size, partner) = (self.terms.len(), &self.sides[1 - own]);
        self.shifts.clear();
        self.shifts.resize(size, 0.0);
        self.gram.row(1 - own).clone_into(&mut self.with_partner);
        let mut spread = 0.0;
        if given_partner {
            for term in partner.offers.iter().filter(|offer| offer.chosen).map(|offer| offer.term) {
                let slope = partner.slopes[term];
                axpy(-slope, self.gram.row(term), &mut self.with_partner);
                if self.terms[term].spouse {
                    axpy(-slope / partner.variance, self.precision.row(term), &mut self.shifts);
                }
            }
            self.shifts[PARTNER] = partner.variance.recip();
            spread = self.with_partner[1 - own] - dot(&partner.slopes, &self.with_partner);
        }
        let offers = &self.sides[own].offers;
        let terms = offers.iter().map(|offer| offer.term).chain([own]);
        self.swept.reset(offers.len() + 1, offers.len() + 1);
        self.floors.clear();
        for (at, i) in terms.clone().enumerate() {
            let (gram, shift) = (self.gram.row(i), self.shifts[i]);
            let with = self.with_partner[i] + shift * spread;
            let row = self.swept.row_mut(at);
            for (entry, j) in row.iter_mut().zip(terms.clone()) {
                *entry = gram[j] + shift * self.with_partner[j] + self.shifts[j] * with;
            }
            self.floors.push(SINGULAR * row[at].max(1.0));
        }
        self.work += 3 * self.swept.as_slice().len();
        if given_partner { partner.variance.ln() + spread / partner.variance } else { 0.0 }
    }

    /// The residual variance after an offer enters or leaves; none if it would make the fit singular.
    #[inline]
    fn residual_after(&self, at: usize, leaves: bool) -> Option<f64> {
        let (last, pivot) = (self.swept.rows() - 1, self.swept[(at, at)]);
        let residual =
            self.swept[(last, last)] - self.swept[(last, at)] * self.swept[(at, last)] / pivot;
        ((leaves || pivot > self.floors[at]) && residual > SINGULAR).then_some(residual)
    }

    /// Enters an offer, or takes it out again.
    fn sweep(&mut self, at: usize) {
        let (size, scale) = (self.swept.rows(), self.swept[(at, at)].recip());
        self.pivot.clear();
        self.pivot.extend(self.swept.row(at).iter().map(|entry| entry * scale));
        for row in self.swept.as_mut_slice().chunks_exact_mut(size) {
            let multiple = row[at];
            axpy(-multiple, &self.pivot, row);
            row[at] = -multiple * scale;
        }
        self.pivot[at] = scale;
        self.swept.row_mut(at).copy_from_slice(&self.pivot);
        self.work += size * (size + 16) / 2;
    }
}
