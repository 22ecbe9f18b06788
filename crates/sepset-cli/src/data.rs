//! The options that say how to read a data file.

use std::path::PathBuf;

use clap::Args;
use sepset::io::ReadOptions;

#[derive(Args)]
pub struct DataArgs {
    /// The data file, or - for standard input
    #[arg(value_name = "DATA")]
    pub path: PathBuf,
    /// Use only these columns
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub columns: Vec<String>,
    /// Read these columns as factors
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub discrete: Vec<String>,
    /// Read these columns as numbers
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub continuous: Vec<String>,
    /// The column that counts how often each row occurs
    #[arg(long, value_name = "COLUMN", help_heading = "Data")]
    pub weights: Option<String>,
    /// The file is a covariance or correlation matrix
    #[arg(long, help_heading = "Data")]
    pub covariance: bool,
    /// The number of rows behind the covariance matrix
    #[arg(long, value_name = "N", help_heading = "Data")]
    pub n: Option<f64>,
}

impl DataArgs {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.columns.clone_from(&self.columns);
        options.discrete.clone_from(&self.discrete);
        options.continuous.clone_from(&self.continuous);
        options.weights.clone_from(&self.weights);
        (options.covariance, options.n) = (self.covariance, self.n);
        options
    }
}
