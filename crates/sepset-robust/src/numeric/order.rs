//! Order statistics by selection, in linear time.

/// The median absolute deviation of a standard normal variable.
pub(crate) const NORMAL_MAD: f64 = 0.674_489_750_196_081_7;

/// The median; 0 if there are no values. It reorders them.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let length = values.len();
    if length == 0 {
        return 0.0;
    }
    let (lower, &mut upper, _) = values.select_nth_unstable_by(length / 2, f64::total_cmp);
    match lower.iter().copied().reduce(f64::max) {
        Some(lower) if length.is_multiple_of(2) => lower.midpoint(upper),
        _ => upper,
    }
}

/// The median, and the median of the nonzero deviations from it, scaled to estimate a normal
/// standard deviation. Ties cannot make that 0; if all values are equal it is 1.
pub(crate) fn center_and_spread(mut values: Vec<f64>) -> (f64, f64) {
    let center = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - center).abs());
    values.retain(|&deviation| deviation > 0.0);
    (center, if values.is_empty() { 1.0 } else { median(&mut values) / NORMAL_MAD })
}

/// The least value at which the weights of the values up to it reach `quota`, or the greatest value
/// if they never do. The pairs of a value and its weight, of which there must be one, are reordered.
pub(crate) fn weighted_quantile(mut pairs: &mut [(f64, f64)], mut quota: f64) -> f64 {
    loop {
        let middle = pairs.len() / 2;
        let (lower, pivot, upper) =
            pairs.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let below: f64 = lower.iter().map(|pair| pair.1).sum();
        if quota <= below && !lower.is_empty() {
            pairs = lower;
        } else if quota <= below + pivot.1 || upper.is_empty() {
            return pivot.0;
        } else {
            quota -= below + pivot.1;
            pairs = upper;
        }
    }
}

/// The median of pairs of a value and its count; 0 if there are none.
pub(crate) fn weighted_median(pairs: &mut [(f64, f64)]) -> f64 {
    if pairs.is_empty() {
        return 0.0;
    }
    let half = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
    let lower = weighted_quantile(pairs, half * (1.0 - 1e-12));
    let reached: f64 = pairs.iter().filter(|pair| pair.0 <= lower).map(|pair| pair.1).sum();
    let next = pairs.iter().map(|pair| pair.0).filter(|&value| value > lower).reduce(f64::min);
    match next {
        Some(next) if reached <= half * (1.0 + 1e-12) => lower.midpoint(next),
        _ => lower,
    }
}

/// The commonest value among pairs of a value and its count, and its total count.
pub(crate) fn mode(pairs: &mut [(f64, f64)]) -> (f64, f64) {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let runs = pairs.chunk_by(|a, b| a.0 == b.0);
    let totals = runs.map(|run| (run[0].0, run.iter().map(|pair| pair.1).sum::<f64>()));
    totals.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// About `limit` of the indices below `length`, or all of them, spread evenly but with no period
/// that the data could share.
pub(crate) fn spread_out(length: usize, limit: usize) -> impl Iterator<Item = usize> + Clone {
    let count = length.min(limit);
    (0..count).map(move |k| {
        let (start, end) = (k * length / count, (k + 1) * length / count);
        let golden = (k as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        start + ((golden * (end - start) as u64) >> 32) as usize
    })
}

/// Each value's rank, from 0, with ties sharing their mean.
pub(crate) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut before = 0;
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let rank = before as f64 + (tied.len() - 1) as f64 / 2.0;
        tied.iter().for_each(|&(_, row)| ranks[row] = rank);
        before += tied.len();
    }
    ranks
}
