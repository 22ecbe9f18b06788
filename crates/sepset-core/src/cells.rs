//! The occupied cells of a contingency table. The full table is never stored.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Distinct combinations of levels, numbered in order of first appearance.
///
/// With no discrete variables there is one cell, which has no levels.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    width: usize,
    levels: Vec<u32>,
    /// The cells' numbers, hashed by their levels.
    index: HashTable<u32>,
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.len(), &self.levels) == (other.width, other.len(), &other.levels)
    }
}

impl Eq for Cells {}

impl Cells {
    /// No cells yet, over `width` discrete variables.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The number of discrete variables.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The levels of a cell.
    #[inline]
    pub fn get(&self, cell: usize) -> &[u32] {
        &self.levels[cell * self.width..(cell + 1) * self.width]
    }

    /// The levels of every cell.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|cell| self.get(cell))
    }

    /// The cell with these levels.
    #[inline]
    pub fn find(&self, levels: &[u32]) -> Option<usize> {
        let matches = |&cell: &u32| self.get(cell as usize).iter().eq(levels);
        self.index.find(FxBuildHasher.hash_one(levels), matches).map(|&cell| cell as usize)
    }

    /// The cell with these levels, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, levels: &[u32]) -> usize {
        debug_assert_eq!(levels.len(), self.width);
        self.find(levels).unwrap_or_else(|| {
            let cell = self.len();
            self.levels.extend_from_slice(levels);
            let hash = |&cell: &u32| {
                FxBuildHasher.hash_one(&self.levels[cell as usize * self.width..][..self.width])
            };
            self.index.insert_unique(hash(&(cell as u32)), cell as u32, hash);
            cell
        })
    }

    /// The cells of the margin on these positions, and the one that each cell here falls in.
    pub fn margin(&self, positions: &[usize]) -> (Self, Vec<usize>) {
        let (mut margin, mut levels) = (Self::new(positions.len()), Vec::new());
        let falls_in = self.iter().map(|cell| {
            levels.clear();
            levels.extend(positions.iter().map(|&position| cell[position]));
            margin.intern(&levels)
        });
        let falls_in = falls_in.collect();
        (margin, falls_in)
    }
}
