//! The self-contained web page: no script, and nothing fetched.

mod figures;
mod markup;

pub use markup::Page;

use crate::{Analysis, Section, text};

/// The page of `fit`, `select` or `compare`: the graphs, the whole text report, and the charts.
pub fn page(analysis: &Analysis) -> String {
    let mut page = Page::new(&analysis.data.file);
    page.section(&Section::new("Picture"));
    figures::graphs(&mut page, analysis);
    text::sections(analysis).iter().for_each(|section| page.section(section));
    if analysis.runs.len() > 1 {
        // A terminal leaves these out of a comparison; a page has room.
        for run in &analysis.runs {
            for mut section in
                text::parameters::sections(&run.fit).into_iter().chain(text::search::section(run))
            {
                section.title = format!("{} ({})", section.title, run.estimator);
                page.section(&section);
            }
        }
    }
    figures::trace(&mut page, analysis);
    page.finish()
}
