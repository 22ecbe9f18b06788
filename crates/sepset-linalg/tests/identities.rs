//! Each routine against the identity that defines it, on both sides of the blocked threshold.

use approx::assert_abs_diff_eq;
use sepset_linalg::{Cholesky, LinalgError, Matrix, SymmetricEigen, add_gram, dot};

const SIZES: [usize; 7] = [0, 1, 2, 7, 31, 32, 75];

fn rows(count: usize, size: usize) -> Matrix {
    Matrix::from_fn(count, size, |i, j| (((i * 131 + j * 71 + 1) as f64).powi(2) * 0.37).sin())
}

fn positive_definite(size: usize) -> Matrix {
    let mut matrix = Matrix::identity(size);
    add_gram(0.5, rows(size + 3, size).view(), &mut matrix);
    matrix
}

fn assert_close(a: &[f64], b: &[f64]) {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).for_each(|(x, y)| assert_abs_diff_eq!(*x, *y, epsilon = 1e-9));
}

#[test]
fn gram_is_the_sum_of_outer_products() {
    for size in SIZES {
        let (data, mut expected) = (rows(size + 3, size), Matrix::identity(size));
        (0..size + 3).for_each(|i| expected.add_outer(0.5, data.row(i), data.row(i)));
        assert_close(positive_definite(size).as_slice(), expected.as_slice());
    }
}

#[test]
fn inverse_and_solve_undo_the_matrix() {
    for size in SIZES {
        let matrix = positive_definite(size);
        let factor = Cholesky::of(&matrix).unwrap();
        assert_close(matrix.times(&factor.inverse()).as_slice(), Matrix::identity(size).as_slice());
        let vector = rows(1, size).row(0).to_vec();
        let mut image = matrix.times_vector(&vector);
        factor.solve(&mut image);
        assert_close(&image, &vector);
        let mut many = rows(3, size);
        factor.whiten_rows(&mut many);
        factor.color(many.row_mut(0));
        assert_close(many.row(0), &vector);
    }
}

#[test]
fn eigenvalues_give_the_determinant() {
    for size in SIZES {
        let matrix = positive_definite(size);
        let eigen = SymmetricEigen::of(&matrix).unwrap();
        let log_det: f64 = eigen.values.iter().map(|value| value.ln()).sum();
        assert_abs_diff_eq!(Cholesky::of(&matrix).unwrap().log_det(), log_det, epsilon = 1e-9);
        for (k, value) in eigen.values.iter().enumerate() {
            let vector = eigen.vectors.row(k);
            assert_abs_diff_eq!(dot(vector, &matrix.times_vector(vector)), *value, epsilon = 1e-9);
        }
    }
}

#[test]
fn a_repeated_row_is_named() {
    for size in [5, 40] {
        let index: Vec<usize> = (0..size).map(|i| if i == 3 { 1 } else { i }).collect();
        let outcome = Cholesky::default().factor_selection(&positive_definite(size), &index);
        assert_eq!(outcome, Err(LinalgError::NotPositiveDefinite(3)));
    }
}
