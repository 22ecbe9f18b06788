//! Seeded random streams, one for each task, so that no result depends on the number of threads.

use rand::SeedableRng;
pub use rand::rngs::ChaCha8Rng;

/// The generator of task number `task` under `seed`.
pub fn stream(seed: u64, task: u64) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(task);
    generator
}
