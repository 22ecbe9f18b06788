//! From rows to moments, in two passes so that a large offset costs no digits.

use sepset_linalg::{Matrix, View, add_gram};

use crate::{Cells, Error, Moments, Result, Scatter, Table};

/// Rows are centred this many at a time, so that the product runs on cached memory.
const BLOCK: usize = 256;

impl Moments {
    /// The moments of all rows, with the table's own weights.
    pub fn of(table: &Table, scatter: Scatter) -> Self {
        Self::collect(table, |row| table.weight(row), scatter)
    }

    /// The moments with each row's weight multiplied by its factor. Rows whose factor is 0 are
    /// listed in [`set_aside`](Self::set_aside).
    ///
    /// # Errors
    /// If there is not one factor for each row, or one is negative or not finite.
    pub fn weighted(table: &Table, factors: &[f64], scatter: Scatter) -> Result<Self> {
        if factors.len() != table.rows() {
            return Err(Error::Shape(format!(
                "there are {} factors for {} rows",
                factors.len(),
                table.rows()
            )));
        }
        if let Some(row) = factors.iter().position(|factor| !(factor.is_finite() && *factor >= 0.0))
        {
            return Err(Error::BadWeight { row: table.row_number(row), weight: factors[row] });
        }
        let mut moments = Self::collect(table, |row| table.weight(row) * factors[row], scatter);
        moments.set_aside = (0..table.rows())
            .filter(|&row| factors[row] == 0.0 && table.weight(row) > 0.0)
            .collect();
        Ok(moments)
    }

    fn collect(table: &Table, weight: impl Fn(usize) -> f64, scatter: Scatter) -> Self {
        let (values, size) = (table.values(), table.values().columns());
        let rows = || (0..table.rows()).filter(|&row| weight(row) > 0.0);
        let cell_of_row = table.cell_of_row();
        let mut counts = vec![0.0; table.cells().len()];
        rows().for_each(|row| counts[cell_of_row[row] as usize] += weight(row));
        let (cells, renumbered) = occupied(table.cells(), &counts);
        counts.retain(|&count| count > 0.0);
        let cell_of = |row: usize| renumbered[cell_of_row[row] as usize];

        // Sums are taken about each cell's first row, so a constant column has a scatter of exactly 0.
        let (mut first_rows, mut sums) =
            (vec![usize::MAX; cells.len()], Matrix::zeros(cells.len(), size));
        for row in rows().take_while(|_| size > 0) {
            let (cell, weight) = (cell_of(row), weight(row));
            first_rows[cell] = first_rows[cell].min(row);
            let pairs = values.row(row).iter().zip(values.row(first_rows[cell]));
            for (sum, (value, origin)) in sums.row_mut(cell).iter_mut().zip(pairs) {
                *sum += weight * (value - origin);
            }
        }
        let means = Matrix::from_fn(cells.len(), size, |cell, j| {
            values[(first_rows[cell], j)] + sums[(cell, j)] / counts[cell]
        });

        let mut block = Vec::new();
        let mut scatter_of = |rows: &mut dyn Iterator<Item = usize>| {
            let mut total = Matrix::zeros(size, size);
            loop {
                block.clear();
                for row in (&mut *rows).take(BLOCK) {
                    let (root, mean) = (weight(row).sqrt(), means.row(cell_of(row)));
                    block.extend(
                        values.row(row).iter().zip(mean).map(|(value, mean)| root * (value - mean)),
                    );
                }
                if block.is_empty() {
                    return total;
                }
                add_gram(1.0, View::new(&block, block.len() / size, size), &mut total);
            }
        };
        let (pooled, cell_scatters) = match scatter {
            Scatter::Pooled => (scatter_of(&mut rows()), None),
            Scatter::PerCell => {
                let mut members = vec![Vec::new(); cells.len()];
                rows().for_each(|row| members[cell_of(row)].push(row));
                let each: Vec<Matrix> =
                    members.into_iter().map(|rows| scatter_of(&mut rows.into_iter())).collect();
                let mut pooled = Matrix::zeros(size, size);
                each.iter().for_each(|scatter| pooled.add_scaled(1.0, scatter));
                (pooled, Some(each))
            }
        };
        Self { cell_scatters, ..Self::new(table.schema().clone(), cells, counts, means, pooled) }
    }
}

/// The cells that have a count, and the number among them of each that has one.
fn occupied(cells: &Cells, counts: &[f64]) -> (Cells, Vec<usize>) {
    if counts.iter().all(|&count| count > 0.0) {
        return (cells.clone(), (0..cells.len()).collect());
    }
    let mut kept = Cells::new(cells.width());
    let number = |(cell, &count)| if count > 0.0 { kept.intern(cell) } else { usize::MAX };
    let numbers = cells.iter().zip(counts).map(number).collect();
    (kept, numbers)
}
