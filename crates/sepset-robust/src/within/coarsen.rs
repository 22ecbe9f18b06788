//! The cells within which rows are judged.
//!
//! In a sparse table most rows have nobody to be compared with. They are then judged within the
//! cells of a margin: the discrete variables that best explain the ranks of the continuous ones,
//! added one at a time while the cells stay large enough.

use sepset_core::{Cells, Table};
use sepset_linalg::{Matrix, axpy};

use super::{CORE_SHARE, USABLE_CELL};
use crate::numeric::order::ranks;

/// The cell of each of these rows, numbered from 0, and a note if they are cells of a margin.
pub(crate) fn working_cells(
    table: &Table,
    rows: &[usize],
    columns: &[usize],
) -> (Vec<u32>, Option<String>) {
    let width = table.cells().width();
    if width == 0 {
        return (Vec::new(), None);
    }
    let (mut cells, mut counts) = (Cells::new(width), Vec::new());
    let mut numbers = vec![u32::MAX; table.cells().len()];
    let number = |&row: &usize| {
        let number = &mut numbers[table.cell_of_row()[row] as usize];
        if *number == u32::MAX {
            *number = cells.intern(table.levels(row)) as u32;
            counts.push(0.0);
        }
        counts[*number as usize] += table.weight(row);
        *number
    };
    let fine: Vec<u32> = rows.iter().map(number).collect();
    if counts.len() == 1 || are_usable(&counts) {
        return (fine, None);
    }

    let schema = table.schema();
    let name = |position: usize| schema.name(schema.discrete()[position]);
    let mut positions: Vec<usize> = (0..width).collect();
    positions.sort_by_key(|&position| name(position));
    let chosen = RankSums::new(table, rows, columns, &fine, counts).choose(&cells, &positions);
    let names: Vec<_> = chosen.iter().map(|&position| format!("`{}`", name(position))).collect();
    let note = match names.join(", ") {
        names if names.is_empty() => "without regard to their cells".to_owned(),
        names => format!("within the cells of {names}"),
    };
    let falls_in = cells.margin(&chosen).1;
    (
        fine.iter().map(|&cell| falls_in[cell as usize] as u32).collect(),
        Some(format!("Most cells have too few rows to compare, so rows were judged {note}.")),
    )
}

fn are_usable(counts: &[f64]) -> bool {
    let usable: f64 = counts.iter().filter(|&&count| count >= USABLE_CELL).sum();
    usable >= CORE_SHARE * counts.iter().sum::<f64>()
}

/// For each cell its count and its sums of centred ranks, and for each column their sum of squares.
struct RankSums {
    counts: Vec<f64>,
    sums: Matrix,
    squares: Vec<f64>,
}

impl RankSums {
    fn new(
        table: &Table,
        rows: &[usize],
        columns: &[usize],
        cells: &[u32],
        counts: Vec<f64>,
    ) -> Self {
        let mut sums = Matrix::zeros(counts.len(), columns.len());
        let mut squares = vec![0.0; columns.len()];
        for (j, &column) in columns.iter().enumerate() {
            let values: Vec<f64> = rows.iter().map(|&row| table.values()[(row, column)]).collect();
            for ((&row, &cell), rank) in rows.iter().zip(cells).zip(ranks(&values)) {
                let centered = rank - (rows.len() - 1) as f64 / 2.0;
                sums[(cell as usize, j)] += table.weight(row) * centered;
                squares[j] += table.weight(row) * centered * centered;
            }
        }
        Self { counts, sums, squares }
    }

    /// The positions of the margin's variables.
    fn choose(&self, cells: &Cells, positions: &[usize]) -> Vec<usize> {
        let (mut chosen, mut current) = (Vec::new(), self.score(cells, &[]));
        loop {
            let unused = positions.iter().filter(|position| !chosen.contains(*position));
            let margins = unused.map(|&position| [&chosen[..], &[position]].concat());
            let scored = margins.map(|margin| (self.score(cells, &margin), margin));
            match scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((score, margin)) if score < current - 1e-9 => {
                    (current, chosen) = (score, margin)
                }
                _ => return chosen,
            }
        }
    }

    /// AIC of the ranks with a mean in each cell of the margin; infinite if those are too small.
    fn score(&self, cells: &Cells, positions: &[usize]) -> f64 {
        let (margin, falls_in) = cells.margin(positions);
        let mut counts = vec![0.0; margin.len()];
        let mut sums = Matrix::zeros(margin.len(), self.squares.len());
        for (cell, &target) in falls_in.iter().enumerate() {
            counts[target] += self.counts[cell];
            axpy(1.0, self.sums.row(cell), sums.row_mut(target));
        }
        if !are_usable(&counts) {
            return f64::INFINITY;
        }
        let n: f64 = counts.iter().sum();
        let of_column = |(j, &square): (usize, &f64)| {
            let between: f64 = (0..counts.len()).map(|c| sums[(c, j)].powi(2) / counts[c]).sum();
            n * (1.0 - between / square.max(1e-300)).max(1e-6).ln() + 2.0 * counts.len() as f64
        };
        self.squares.iter().enumerate().map(of_column).sum()
    }
}
