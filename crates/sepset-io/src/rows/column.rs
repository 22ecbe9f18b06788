//! One column of a file, and what has been seen in it.

use super::levels::Levels;
use super::typing::MOST_NUMERIC_LEVELS;
use crate::error::{Place, Problem, Result};
use crate::number::{self, Notation};
use crate::{ColumnSummary, Decimal, Level, Role, Spellings, text};

/// A numeric column with no more whole values than this may be a coded factor.
const FEW_VALUES: usize = 7;

pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
    /// Whether its kind was worked out, not given.
    pub inferred: bool,
    pub missing: usize,
}

pub(super) enum Kind {
    Continuous(Numbers),
    Discrete(Levels),
    Weights(Numbers),
    /// A variable that has had no value yet.
    Undecided(Spellings),
    Label,
    Unused,
}

impl Kind {
    pub fn continuous() -> Self {
        Self::Continuous(Numbers::NONE)
    }

    pub fn weights() -> Self {
        Self::Weights(Numbers::NONE)
    }
}

pub(super) struct Numbers {
    least: f64,
    greatest: f64,
    /// The distinct values, for as long as they are few and whole.
    pub few: Option<Vec<f64>>,
}

impl Numbers {
    const NONE: Self =
        Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY, few: Some(Vec::new()) };

    #[inline]
    pub fn observe(&mut self, value: f64) {
        if value < self.least {
            self.least = value;
        }
        if value > self.greatest {
            self.greatest = value;
        }
        if let Some(few) = self.few.as_mut().filter(|few| !few.contains(&value)) {
            few.push(value);
            if few.len() > FEW_VALUES || value.fract() != 0.0 {
                self.few = None;
            }
        }
    }
}

impl Column {
    pub fn new(name: String) -> Self {
        Self { name, kind: Kind::Unused, inferred: false, missing: 0 }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Continuous(_) | Kind::Weights(_))
    }

    pub fn levels(&self) -> Option<&Levels> {
        match &self.kind {
            Kind::Discrete(levels) => Some(levels),
            _ => None,
        }
    }

    /// Whether it has one and the same text in every row, and was not asked for as a factor.
    pub fn is_remark(&self) -> bool {
        self.inferred
            && self.missing == 0
            && self.levels().is_some_and(|levels| levels.seen.len() == 1)
    }

    /// Why a field is no finite number.
    pub fn refuse(&self, field: &[u8], place: Place, notation: &Notation) -> Problem {
        let (column, value) = (self.name.clone(), text::excerpt(field));
        if notation.parse(field).is_some() {
            return Problem::Infinite { place, column, value };
        }
        let remedy = if number::is_number(field) {
            let (mark, other) = match notation.decimal {
                Decimal::Point => ("point", "comma"),
                Decimal::Comma => ("comma", "point"),
            };
            format!(
                "the file's decimal mark is taken to be the {mark}, so correct it, or give `--decimal {mark}` if the {other} separates thousands"
            )
        } else if self.inferred {
            format!(
                "correct it, give `--missing` this value if it means that there is none, or give `--discrete {column}` if the column holds categories"
            )
        } else {
            "correct it, or give `--missing` this value if it means that there is none".into()
        };
        Problem::NotANumber { place, column, value, remedy }
    }

    /// Catches a numeric column whose first rows happened to hold only text, such as `<LOD`.
    pub fn check_is_factor(&self, notation: &Notation) -> Result<()> {
        let Some(levels) = self.levels().filter(|_| self.inferred) else { return Ok(()) };
        let (numbers, words): (Vec<_>, Vec<_>) =
            levels.seen.iter().partition(|level| number::is_number(level.name.as_bytes()));
        match words.first() {
            Some(word) if numbers.len() > MOST_NUMERIC_LEVELS.max(words.len()) => {
                Err(self.refuse(word.name.as_bytes(), word.first, notation))
            }
            _ => Ok(()),
        }
    }

    pub fn summary(&self) -> ColumnSummary {
        let role = match self.kind {
            Kind::Continuous(_) | Kind::Undecided(_) => Role::Continuous,
            Kind::Discrete(_) => Role::Discrete,
            Kind::Weights(_) => Role::Weights,
            Kind::Label => Role::Label,
            Kind::Unused => Role::Unused,
        };
        let mut summary = ColumnSummary::new(&self.name, role);
        summary.missing = self.missing;
        if let Kind::Continuous(seen) | Kind::Weights(seen) = &self.kind {
            summary.range = Some((seen.least, seen.greatest)).filter(|range| range.0 <= range.1);
        }
        if let Some(levels) = self.levels() {
            let level = |code: usize| Level {
                name: levels.seen[code].name.clone(),
                count: levels.seen[code].count,
            };
            summary.levels = levels.order().into_iter().map(level).collect();
        }
        summary
    }
}
