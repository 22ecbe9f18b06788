//! Complete rows of discrete and continuous values.

use std::sync::Arc;

use sepset_linalg::Matrix;

use crate::{Cells, Error, Result, Schema, Variable};

/// The values of one variable, for [`Table::from_columns`].
#[derive(Clone, Debug)]
pub enum Column {
    /// Numbers.
    Continuous(Vec<f64>),
    /// Names of levels.
    Discrete(Vec<String>),
}

/// Complete rows of discrete and continuous values, with optional counts and labels.
///
/// ```
/// use sepset_core::{Column, Table};
///
/// let table = Table::from_columns([
///     ("dose", Column::Discrete(vec!["low".into(), "high".into(), "low".into()])),
///     ("gain", Column::Continuous(vec![1.2, 3.4, 0.9])),
/// ])?;
/// assert_eq!((table.rows(), table.cells().len()), (3, 2));
/// # Ok::<(), sepset_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    schema: Arc<Schema>,
    cells: Cells,
    cell_of_row: Vec<u32>,
    values: Matrix,
    weights: Option<Vec<f64>>,
    row_numbers: Option<Vec<usize>>,
    labels: Option<Vec<String>>,
}

impl Table {
    /// Takes each row's levels, listed row by row, and its continuous values. With no continuous
    /// variable, `values` still has a row for each row.
    ///
    /// # Errors
    /// If the sizes disagree with the schema, a level is out of range, or a value is not finite.
    pub fn new(schema: impl Into<Arc<Schema>>, levels: &[u32], values: Matrix) -> Result<Self> {
        let schema: Arc<Schema> = schema.into();
        let (rows, width) = (values.rows(), schema.discrete().len());
        if values.columns() != schema.continuous().len() || levels.len() != rows * width {
            return Err(Error::Shape("the rows do not have one value for each variable".into()));
        }
        if let Some(at) = values.as_slice().iter().position(|value| !value.is_finite()) {
            let column = schema.name(schema.continuous()[at % values.columns()]).to_owned();
            return Err(Error::NotFinite { row: at / values.columns() + 1, column });
        }
        let mut cells = Cells::new(width);
        let cell_of_row = if width == 0 && rows > 0 {
            vec![cells.intern(&[]) as u32; rows]
        } else {
            (0..rows).map(|row| cells.intern(&levels[row * width..][..width]) as u32).collect()
        };
        for (&variable, &level) in cells.iter().flat_map(|cell| schema.discrete().iter().zip(cell))
        {
            if level as usize >= schema.levels(variable).len() {
                let name = schema.name(variable);
                return Err(Error::Shape(format!("`{name}` has no level number {level}")));
            }
        }
        Ok(Self {
            schema,
            cells,
            cell_of_row,
            values,
            weights: None,
            row_numbers: None,
            labels: None,
        })
    }

    /// A table of continuous variables.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if a name occurs twice.
    pub fn continuous<S: Into<String>>(
        names: impl IntoIterator<Item = S>,
        values: Matrix,
    ) -> Result<Self> {
        Self::new(Schema::new(names.into_iter().map(Variable::continuous).collect())?, &[], values)
    }

    /// A table from named columns. Levels are sorted by name.
    ///
    /// # Errors
    /// If the columns differ in length, a name occurs twice, or a value is not finite.
    pub fn from_columns<S: Into<String>>(
        columns: impl IntoIterator<Item = (S, Column)>,
    ) -> Result<Self> {
        let (mut variables, mut numbers, mut codes) = (Vec::new(), Vec::new(), Vec::new());
        let mut rows = None;
        for (name, column) in columns {
            let name: String = name.into();
            let length = match &column {
                Column::Continuous(values) => values.len(),
                Column::Discrete(values) => values.len(),
            };
            if *rows.get_or_insert(length) != length {
                return Err(Error::Shape(format!(
                    "column `{name}` differs in length from the first"
                )));
            }
            match column {
                Column::Continuous(values) => {
                    variables.push(Variable::continuous(name));
                    numbers.push(values);
                }
                Column::Discrete(values) => {
                    let mut levels: Vec<&String> = values.iter().collect();
                    levels.sort_unstable();
                    levels.dedup();
                    let code = |value| levels.partition_point(|level| *level < value) as u32;
                    codes.push(values.iter().map(code).collect::<Vec<_>>());
                    variables.push(Variable::discrete(name, levels));
                }
            }
        }
        let rows = rows.unwrap_or(0);
        let levels: Vec<u32> =
            (0..rows).flat_map(|row| codes.iter().map(move |column| column[row])).collect();
        let values = Matrix::from_fn(rows, numbers.len(), |row, column| numbers[column][row]);
        Self::new(Schema::new(variables)?, &levels, values)
    }

    /// Says how many observations each row stands for.
    ///
    /// # Errors
    /// If there is not one for each row, or one is negative or not finite.
    pub fn with_weights(mut self, weights: Vec<f64>) -> Result<Self> {
        self.check_length(weights.len(), "weights")?;
        if let Some(row) = weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0))
        {
            return Err(Error::BadWeight { row: self.row_number(row), weight: weights[row] });
        }
        self.weights = Some(weights);
        Ok(self)
    }

    /// Gives the rows the numbers that they have in their file, where rows were dropped.
    ///
    /// # Errors
    /// If there is not one for each row.
    pub fn with_row_numbers(mut self, numbers: Vec<usize>) -> Result<Self> {
        self.check_length(numbers.len(), "row numbers")?;
        self.row_numbers = Some(numbers);
        Ok(self)
    }

    /// Names the rows.
    ///
    /// # Errors
    /// If there is not one for each row.
    pub fn with_labels(mut self, labels: Vec<String>) -> Result<Self> {
        self.check_length(labels.len(), "labels")?;
        self.labels = Some(labels);
        Ok(self)
    }

    fn check_length(&self, length: usize, what: &str) -> Result<()> {
        if length == self.rows() {
            return Ok(());
        }
        Err(Error::Shape(format!("there are {length} {what} for {} rows", self.rows())))
    }

    /// The variables.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The number of rows, whatever their weights.
    pub fn rows(&self) -> usize {
        self.cell_of_row.len()
    }

    /// The number of observations: the total weight.
    pub fn n(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows() as f64, |weights| weights.iter().sum())
    }

    /// The cells that have rows.
    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    /// The cell of each row.
    #[inline]
    pub fn cell_of_row(&self) -> &[u32] {
        &self.cell_of_row
    }

    /// The levels of a row's discrete variables.
    #[inline]
    pub fn levels(&self, row: usize) -> &[u32] {
        self.cells.get(self.cell_of_row[row] as usize)
    }

    /// The continuous values, with a row for each row.
    #[inline]
    pub fn values(&self) -> &Matrix {
        &self.values
    }

    /// The weights, if the rows have any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// How many observations a row stands for.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// A row's number among the data rows of its file, counted from 1.
    pub fn row_number(&self, row: usize) -> usize {
        self.row_numbers.as_ref().map_or(row + 1, |numbers| numbers[row])
    }

    /// A row's name, if the rows have names.
    pub fn label(&self, row: usize) -> Option<&str> {
        self.labels.as_ref().map(|labels| labels[row].as_str())
    }

    /// These rows, in this order and possibly repeated, with their weights, numbers and labels.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(all: &Option<Vec<T>>, rows: &[usize]) -> Option<Vec<T>> {
            all.as_ref().map(|all| rows.iter().map(|&row| all[row].clone()).collect())
        }
        let mut cells = Cells::new(self.cells.width());
        Self {
            schema: self.schema.clone(),
            cell_of_row: rows.iter().map(|&row| cells.intern(self.levels(row)) as u32).collect(),
            cells,
            values: Matrix::from_fn(rows.len(), self.values.columns(), |i, j| {
                self.values[(rows[i], j)]
            }),
            weights: pick(&self.weights, rows),
            row_numbers: Some(rows.iter().map(|&row| self.row_number(row)).collect()),
            labels: pick(&self.labels, rows),
        }
    }

    /// These variables, in this order.
    ///
    /// # Errors
    /// If one is repeated or does not exist.
    pub fn select_variables(&self, variables: &[usize]) -> Result<Self> {
        let (schema, discrete, continuous) = self.schema.select(variables)?;
        let (cells, falls_in) = self.cells.margin(&discrete);
        Ok(Self {
            schema: Arc::new(schema),
            cells,
            cell_of_row: self
                .cell_of_row
                .iter()
                .map(|&cell| falls_in[cell as usize] as u32)
                .collect(),
            values: Matrix::from_fn(self.rows(), continuous.len(), |i, j| {
                self.values[(i, continuous[j])]
            }),
            weights: self.weights.clone(),
            row_numbers: self.row_numbers.clone(),
            labels: self.labels.clone(),
        })
    }
}
