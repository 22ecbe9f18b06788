//! What each column is, from the options and the first rows.

use rustc_hash::{FxHashMap, FxHashSet};
use sepset_graph::UnknownName;

use super::column::{Column, Kind};
use super::header::Layout;
use super::levels::Levels;
use crate::error::{Place, Problem, Result};
use crate::number::{self, Notation};
use crate::source::Record;
use crate::{Decimal, ReadOptions, limits, text};

/// With fewer rows than this, distinct values are no sign of an identifier.
const FEWEST_IDENTIFIERS: usize = 10;

/// A column with more distinct numbers than this is numeric, whatever else it holds.
pub(super) const MOST_NUMERIC_LEVELS: usize = 12;

pub(super) struct Plan {
    pub columns: Vec<Column>,
    /// The columns that are variables, in the order that the user asked for.
    pub variables: Vec<usize>,
    pub notation: Notation,
    /// Whether a value outside the named columns is an error.
    pub uses_all: bool,
    pub notes: Vec<String>,
}

/// The options that name columns, as positions.
pub(crate) struct Choice {
    pub variables: Vec<usize>,
    discrete: FxHashSet<usize>,
    continuous: FxHashSet<usize>,
    weights: Option<usize>,
    label: Option<usize>,
    uses_all: bool,
}

impl Choice {
    pub fn resolve(names: &[String], options: &ReadOptions) -> Result<Self> {
        let named = || names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let positions: FxHashMap<&str, usize> = named().map(|(at, name)| (&**name, at)).collect();
        let find = |name: &String| {
            let found = positions.get(&*text::composed(name.trim())).copied();
            found.ok_or_else(|| UnknownName::among(name, named().map(|(_, name)| &**name)))
        };
        let set = |names: &[String]| names.iter().map(find).collect::<Result<FxHashSet<_>, _>>();
        let (discrete, continuous) = (set(&options.discrete)?, set(&options.continuous)?);
        let weights = options.weights.as_ref().map(find).transpose()?;
        let label = options.label.as_ref().map(find).transpose()?;
        let conflict = |column: usize, what: &str| {
            Err(Problem::Options(format!("`{}` is given {what}; keep one", names[column])))
        };
        if let Some(&both) = discrete.intersection(&continuous).min() {
            return conflict(both, "to both `--discrete` and `--continuous`");
        }
        if let Some(both) = weights.filter(|&at| discrete.contains(&at) || label == Some(at)) {
            return conflict(both, "to `--weights` and to `--discrete` or `--label`");
        }
        let wanted = options.wanted(names);
        let mut variables = match &wanted[..] {
            [] => named().map(|(at, _)| at).collect(),
            columns => columns.iter().map(find).collect::<Result<Vec<_>, _>>()?,
        };
        let mut seen = FxHashSet::default();
        if let Some(&twice) = variables.iter().find(|&&column| !seen.insert(column)) {
            return conflict(twice, "twice to `--columns`");
        }
        let excluded = set(&options.exclude)?;
        variables.retain(|at| !excluded.contains(at) && ![weights, label].contains(&Some(*at)));
        if variables.len() > limits::VARIABLES {
            return Err(Problem::TooLarge(format!(
                "there are {} columns, and the limit is {}; choose some with `--columns`",
                variables.len(),
                limits::VARIABLES
            )));
        }
        Ok(Self { variables, discrete, continuous, weights, label, uses_all: wanted.is_empty() })
    }
}

pub(super) fn plan(
    layout: Layout,
    rows: &[Record],
    delimiter: Option<u8>,
    options: &ReadOptions,
) -> Result<Plan> {
    let Layout { names, mut notes, .. } = layout;
    let Choice { mut variables, discrete, continuous, weights, mut label, uses_all } =
        Choice::resolve(&names, options)?;
    let mut notation = Notation::new(options);

    let mut columns: Vec<Column> = names.into_iter().map(Column::new).collect();
    let mut used = vec![false; columns.len()];
    variables.iter().for_each(|&at| used[at] = true);
    // A table need not start in the first column of its sheet.
    let first = (0..columns.len()).find(|&at| rows.iter().any(|row| !row.get(at).is_empty()));

    for (at, column) in columns.iter_mut().enumerate() {
        let wanted_as_label = label.is_none() && at < 10;
        if weights == Some(at) || label == Some(at) || !(used[at] || wanted_as_label) {
            continue;
        }
        let values = rows.iter().map(|row| row.get(at));
        let values: Vec<&[u8]> = values.filter(|value| !notation.is_missing(value)).collect();
        let numeric = is_numeric(&values);
        let asked_for =
            discrete.contains(&at) || continuous.contains(&at) || numeric && used[at] && !uses_all;
        let identifies = if column.name.is_empty() {
            first == Some(at)
        } else if numeric {
            numbers_rows(&column.name, &values, first == Some(at))
        } else {
            weights.is_none() && names_rows(&values)
        };
        if identifies && !asked_for {
            let becomes_label = label.is_none();
            label = label.or(Some(at));
            if used[at] {
                let fate = if becomes_label { "labels the rows" } else { "is left out" };
                let option = if numeric { "continuous" } else { "discrete" };
                notes.push(format!(
                    "`{0}` looks like an identifier, so it {fate}; `--{option} {0}` makes it a variable.",
                    column.name
                ));
            }
            used[at] = false;
        } else if used[at] {
            column.inferred = !discrete.contains(&at) && !continuous.contains(&at);
            column.kind = if discrete.contains(&at) {
                Kind::Discrete(Levels::new(options.spellings))
            } else if numeric || continuous.contains(&at) {
                Kind::continuous()
            } else if values.is_empty() {
                Kind::Undecided(options.spellings)
            } else {
                Kind::Discrete(Levels::new(options.spellings))
            };
        }
    }
    variables.retain(|&at| used[at]);
    if let Some(at) = weights {
        columns[at].kind = Kind::weights();
    }
    if let Some(at) = label {
        columns[at].kind = Kind::Label;
    }
    if options.decimal.is_none() {
        notation.decimal = decimal_mark(&columns, rows, delimiter)?;
    }
    Ok(Plan { columns, variables, notation, uses_all, notes })
}

/// Whether a column is meant to hold numbers, so that anything else in it is a mistake.
fn is_numeric(values: &[&[u8]]) -> bool {
    let mut numbers = 0;
    let mut counted = values.iter().filter(|value| number::is_number(value));
    if counted.any(|_| {
        numbers += 1;
        2 * numbers > values.len()
    }) {
        return true;
    }
    let distinct: FxHashSet<&[u8]> = values.iter().copied().collect();
    let quantities = distinct.iter().filter(|value| number::is_quantity(value)).count();
    quantities > MOST_NUMERIC_LEVELS && 2 * quantities > distinct.len()
}

/// Whether text has too many different values to be a factor.
fn names_rows(values: &[&[u8]]) -> bool {
    let distinct = values.iter().collect::<FxHashSet<_>>().len();
    distinct >= FEWEST_IDENTIFIERS && distinct == values.len()
        || distinct > 3 * FEWEST_IDENTIFIERS && 2 * distinct > values.len()
}

/// Whether whole numbers identify the rows: by the column's name, or by counting them from the left.
fn numbers_rows(name: &str, values: &[&[u8]], is_first: bool) -> bool {
    const IDENTIFIERS: [&str; 11] = [
        "id",
        "index",
        "row",
        "rowid",
        "rownames",
        "obs",
        "case",
        "subject",
        "no",
        "unnamed: 0",
        "__index_level_0__",
    ];
    const MEASURES: [&str; 10] =
        ["t", "time", "day", "week", "month", "year", "age", "dose", "rank", "trial"];
    let whole = |value: &&[u8]| str::from_utf8(value).ok()?.parse::<u64>().ok();
    let Some(numbers) = values.iter().map(whole).collect::<Option<Vec<_>>>() else { return false };
    let lower = name.to_lowercase();
    if IDENTIFIERS.contains(&&*lower)
        || ["_id", " id", ".id"].iter().any(|end| lower.ends_with(end))
        || name.ends_with("ID") && name.contains(char::is_lowercase)
    {
        return numbers.len() > 2
            && numbers.iter().collect::<FxHashSet<_>>().len() == numbers.len();
    }
    is_first
        && numbers.len() >= FEWEST_IDENTIFIERS
        && !MEASURES.contains(&&*lower)
        && numbers[0] <= 1
        && numbers.iter().zip(numbers[0]..).all(|(&number, count)| number == count)
}

/// The mark that most numbers have. Commas that could all be separating thousands settle nothing,
/// except beside semicolons, which are used because the comma is the decimal mark.
fn decimal_mark(columns: &[Column], rows: &[Record], delimiter: Option<u8>) -> Result<Decimal> {
    let (mut points, mut commas, mut doubtful) = (0, 0, None);
    let numeric: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].is_numeric()).collect();
    for (row, record) in rows.iter().enumerate() {
        for &at in &numeric {
            let value = record.get(at);
            match value.iter().rfind(|byte| matches!(byte, b'.' | b',')) {
                Some(b'.') if value.len() > 1 => points += 1,
                Some(b',') if delimiter != Some(b';') && number::is_grouped(value, b',', b'.') => {
                    doubtful.get_or_insert((row, at));
                }
                Some(b',') => commas += 1,
                _ => {}
            }
        }
    }
    match doubtful {
        Some((row, at)) if commas == 0 => Err(Problem::AmbiguousComma {
            place: Place { row: row + 1, line: rows[row].line },
            column: columns[at].name.clone(),
            value: text::excerpt(rows[row].get(at)),
        }),
        _ => Ok(if commas > points { Decimal::Comma } else { Decimal::Point }),
    }
}
