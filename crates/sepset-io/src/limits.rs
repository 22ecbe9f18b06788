//! The sizes past which input is refused.

/// The variables in use. Their scatter matrix then takes 200 MB.
pub const VARIABLES: usize = 5_000;

/// The columns of a file, in use or not.
pub const COLUMNS: usize = 100_000;

/// The levels of one discrete variable.
pub const LEVELS: usize = 1_000;

/// The occupied cells: distinct combinations of levels.
pub const CELLS: usize = 1_000_000;

/// The occupied cells times the variables, which is what their levels and means take.
pub const CELL_VALUES: usize = 100_000_000;

/// Rows times variables, where the rows are kept in memory. Streaming has no such limit.
pub const VALUES: usize = 500_000_000;

/// The bytes of one row.
pub const ROW_BYTES: usize = 16 << 20;

/// The bytes of a graph, model, study or knowledge file.
pub const TEXT_BYTES: usize = 256 << 20;

/// The statements of a knowledge file, with groups and starred tiers counted pair by pair.
pub const STATEMENTS: usize = sepset_core::Knowledge::MOST_PAIRS;
