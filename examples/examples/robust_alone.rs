//! `sepset-robust` by itself: the minimum covariance determinant of a matrix.

use sepset_robust::{Matrix, Mcd};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut data = Matrix::from_fn(100, 2, |row, column| ((row * row * (column + 3)) as f64).sin());
    for row in [10, 20, 30] {
        data.row_mut(row).copy_from_slice(&[8.0, -8.0]);
    }
    let fit = Mcd::default().fit(&data)?;
    println!("outlying rows, counted from 0: {:?}", fit.outliers);
    println!("robust covariance: {:.3?}", fit.reweighted.covariance.as_slice());
    Ok(())
}
