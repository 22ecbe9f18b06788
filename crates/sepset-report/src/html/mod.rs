//! The self-contained web page: no script, and nothing fetched.

mod markup;
#[cfg(feature = "analysis")]
mod report;

pub use markup::Page;
#[cfg(feature = "analysis")]
pub use report::page;
