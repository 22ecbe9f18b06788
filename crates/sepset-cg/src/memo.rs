//! A cache that threads share, and that empties itself when it outgrows its budget.
//!
//! Only pure functions of the key are cached, so no result depends on what it holds.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// What one cache may hold, in words of 8 bytes: 64 MiB.
const BUDGET: usize = 1 << 23;

/// The words that an entry takes besides its contents.
const OVERHEAD: usize = 24;

pub(crate) struct Memo<K, V>(RwLock<(FxHashMap<K, V>, usize)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// The value of a key. `compute` gives it with its size in words, and runs without the lock.
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> (V, usize)) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).0.get(key) {
            return value.clone();
        }
        let (value, words) = compute();
        let (entries, held) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        if *held > BUDGET {
            entries.clear();
            *held = 0;
        }
        *held += words + OVERHEAD + size_of_val(key) / 8;
        entries.insert(key.to_owned(), value.clone());
        value
    }
}
