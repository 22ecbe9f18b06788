//! Sets of variables, as ascending lists.

pub(crate) fn contains(set: &[usize], variable: usize) -> bool {
    set.binary_search(&variable).is_ok()
}

pub(crate) fn is_subset(part: &[usize], whole: &[usize]) -> bool {
    part.len() <= whole.len() && part.iter().all(|&variable| contains(whole, variable))
}

pub(crate) fn intersection(a: &[usize], b: &[usize]) -> Vec<usize> {
    a.iter().copied().filter(|&variable| contains(b, variable)).collect()
}

pub(crate) fn difference(a: &[usize], b: &[usize]) -> Vec<usize> {
    a.iter().copied().filter(|variable| !b.contains(variable)).collect()
}

/// The set of some variables, which may come in any order and repeat.
pub(crate) fn collect(variables: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut set: Vec<usize> = variables.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

pub(crate) fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    collect(a.iter().chain(b).copied())
}

/// Where a member stands in its set.
pub(crate) fn position(set: &[usize], variable: usize) -> usize {
    set.partition_point(|&other| other < variable)
}

/// The sets that lie in no other, largest first.
pub(crate) fn maximal(mut sets: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    sets.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    let mut kept: Vec<Vec<usize>> = Vec::new();
    for set in sets {
        if !kept.iter().any(|other| is_subset(&set, other)) {
            kept.push(set);
        }
    }
    kept
}
