//! The two vector kernels that the inner loops are made of.

use pulp::{Arch, Simd, WithSimd};

/// Below this length, dispatching on the instruction set costs more than it saves.
const SHORT: usize = 24;

/// The inner product, over the length of the shorter vector.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    if length < SHORT {
        a.iter().zip(b).map(|(x, y)| x * y).sum()
    } else {
        long_dot(&a[..length], &b[..length])
    }
}

/// `target += factor * source`, over the length of the shorter vector.
#[inline]
pub fn axpy(factor: f64, source: &[f64], target: &mut [f64]) {
    if source.len() < SHORT {
        plain_axpy(factor, source, target);
    } else {
        long_axpy(factor, source, target);
    }
}

#[inline(always)]
fn plain_axpy(factor: f64, source: &[f64], target: &mut [f64]) {
    target.iter_mut().zip(source).for_each(|(y, x)| *y += factor * x);
}

fn long_axpy(factor: f64, source: &[f64], target: &mut [f64]) {
    Arch::new().dispatch(
        #[inline(always)]
        || plain_axpy(factor, source, target),
    );
}

fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    struct Dot<'a>(&'a [f64], &'a [f64]);
    impl WithSimd for Dot<'_> {
        type Output = f64;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f64 {
            let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
            let mut sums = [simd.splat_f64s(0.0); 2];
            let ((a_pairs, a_odd), (b_pairs, b_odd)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
            for (x, y) in a_pairs.iter().zip(b_pairs) {
                sums[0] = simd.mul_add_e_f64s(x[0], y[0], sums[0]);
                sums[1] = simd.mul_add_e_f64s(x[1], y[1], sums[1]);
            }
            for (x, y) in a_odd.iter().zip(b_odd) {
                sums[0] = simd.mul_add_e_f64s(*x, *y, sums[0]);
            }
            let tail: f64 = a_tail.iter().zip(b_tail).map(|(x, y)| x * y).sum();
            simd.reduce_sum_f64s(simd.add_f64s(sums[0], sums[1])) + tail
        }
    }
    Arch::new().dispatch(Dot(a, b))
}
