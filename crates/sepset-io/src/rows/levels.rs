//! The levels of a discrete column, numbered as they appear and sorted at the end.

use rustc_hash::FxHashMap;

use crate::error::{Place, Problem, Result};
use crate::{Spellings, limits, text};

pub(super) struct Seen {
    /// The spelling that came first, under which batches know the level.
    pub key: String,
    /// The spelling that is reported, which does not depend on the order of the rows.
    pub name: String,
    pub first: Place,
    /// The complete rows that have it, and their weight.
    pub rows: usize,
    pub count: f64,
}

pub(super) struct Levels {
    pub seen: Vec<Seen>,
    spellings: Spellings,
    by_field: FxHashMap<Box<[u8]>, u32>,
    by_meaning: FxHashMap<String, u32>,
}

impl Levels {
    pub fn new(spellings: Spellings) -> Self {
        Self {
            seen: Vec::new(),
            spellings,
            by_field: FxHashMap::default(),
            by_meaning: FxHashMap::default(),
        }
    }

    /// The code of a field that has been seen before.
    #[inline]
    pub fn known(&self, field: &[u8]) -> Option<u32> {
        self.by_field.get(field).copied()
    }

    pub fn code(&mut self, field: &[u8], column: &str, place: Place) -> Result<u32> {
        if let Some(code) = self.known(field) {
            return Ok(code);
        }
        let name = text::name(field, place.line)?;
        let meaning =
            if self.spellings == Spellings::Keep { name.clone() } else { text::folded(&name) };
        let code = *self.by_meaning.entry(meaning).or_insert(self.seen.len() as u32);
        match self.seen.get_mut(code as usize) {
            Some(level) if level.name == name => {}
            Some(level) if self.spellings == Spellings::Merge => {
                if (name.len(), &level.name) < (level.name.len(), &name) {
                    level.name = name;
                }
            }
            Some(level) => {
                return Err(Problem::AmbiguousLevels {
                    column: column.to_owned(),
                    first: text::excerpt(level.name.as_bytes()),
                    first_place: level.first,
                    second: text::excerpt(name.as_bytes()),
                    second_place: place,
                });
            }
            None if code as usize == limits::LEVELS => {
                return Err(Problem::TooLarge(format!(
                    "column `{column}` has more than {} levels by {place}; group them, or give `--exclude {column}`",
                    limits::LEVELS
                )));
            }
            None => {
                self.seen.push(Seen { key: name.clone(), name, first: place, rows: 0, count: 0.0 });
            }
        }
        self.by_field.insert(field.into(), code);
        Ok(code)
    }

    /// The codes in the order of their names, or of their values if all are numbers.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.seen.len()).collect();
        order.sort_by_key(|&code| &self.seen[code].name);
        let values: Result<Vec<f64>, _> =
            self.seen.iter().map(|level| level.name.parse()).collect();
        if let Ok(values) = values {
            order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        }
        order
    }

    /// The names of the levels that complete rows have, in order, and each code's place among them.
    pub fn kept(&self) -> (Vec<String>, Vec<u32>) {
        let (mut names, mut places) = (Vec::new(), vec![u32::MAX; self.seen.len()]);
        for code in self.order().into_iter().filter(|&code| self.seen[code].rows > 0) {
            places[code] = names.len() as u32;
            names.push(self.seen[code].name.clone());
        }
        (names, places)
    }
}
