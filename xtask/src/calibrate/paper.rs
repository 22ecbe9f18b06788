//! Kuhnt and Becker's study under `robust`, with the cells that it names and the power that
//! trimming them costs. The model is that of `sepset study kuhnt-becker`.

use rand::RngExt;
use rayon::prelude::*;
use sepset::random::stream;
use sepset::study::Study;
use sepset::{Model, Pipeline, Settings, Table};

use super::samples;
use crate::Result;

const ROWS: usize = 1000;

const TRUE_EDGES: [&str; 3] = ["I1 --- Y2", "I2 --- Y2", "Y1 --- Y2"];

#[derive(Clone, Copy)]
enum Situation {
    /// `Y1` takes a value in some rows.
    Replace { rows: usize, value: f64 },
    /// `Y1` is −30 throughout the cell (1, 1).
    Constant,
    /// Ten rows move to the cell (3, 2).
    Move,
    /// The log probability of each cell changes by these amounts, which is a true edge.
    Dependence([[f64; 3]; 3]),
}

const SITUATIONS: [(&str, Situation); 9] = [
    ("A", Situation::Replace { rows: 0, value: 0.0 }),
    ("B", Situation::Replace { rows: 10, value: -30.0 }),
    ("C", Situation::Replace { rows: 10, value: 1000.0 }),
    ("C in a fifth of the rows", Situation::Replace { rows: 200, value: 1000.0 }),
    ("D", Situation::Constant),
    ("E", Situation::Move),
    (
        "A true edge, as a chessboard",
        Situation::Dependence([[0.0, -0.7, 0.0], [-0.7, 0.0, -0.7], [0.0, -0.7, 0.0]]),
    ),
    (
        "A true edge, on the diagonal",
        Situation::Dependence([[0.0, -0.7, -0.7], [-0.7, 0.0, -0.7], [-0.7, -0.7, 0.0]]),
    ),
    (
        "A true edge, linear by linear",
        Situation::Dependence([[0.0, -0.5, -1.0], [-0.5, -0.5, -0.5], [-1.0, -0.5, 0.0]]),
    ),
];

impl Situation {
    /// The rows are drawn independently, so the first few are as good as any chosen at random.
    fn draw(self, model: &dyn Model, sample: u64) -> Result<Table> {
        let table = match self {
            Self::Dependence(changes) => {
                let (pool, mut random) = (model.sample(3 * ROWS, sample)?, stream(sample, 1 << 40));
                let chance =
                    |row| changes[pool.levels(row)[0] as usize][pool.levels(row)[1] as usize].exp();
                let accepted = (0..pool.rows()).filter(|&row| random.random_bool(chance(row)));
                return Ok(pool.select_rows(&accepted.take(ROWS).collect::<Vec<_>>()));
            }
            _ => model.sample(ROWS, sample)?,
        };
        let mut levels: Vec<u32> = (0..ROWS).flat_map(|row| table.levels(row)).copied().collect();
        let mut values = table.values().clone();
        for (row, cell) in levels.chunks_mut(2).enumerate() {
            match self {
                Self::Replace { rows, value } if row < rows => values[(row, 0)] = value,
                Self::Constant if cell == [0, 0] => values[(row, 0)] = -30.0,
                Self::Move if row < 10 => cell.copy_from_slice(&[2, 1]),
                _ => {}
            }
        }
        Ok(Table::new(table.schema().clone(), &levels, values)?)
    }

    fn guilty_cell(self) -> Option<&'static str> {
        match self {
            Self::Constant => Some("I1 = 1, I2 = 1"),
            Self::Move => Some("I1 = 3, I2 = 2"),
            _ => None,
        }
    }

    /// Whether each search succeeds, whether the guilty cell is named, and whether another is.
    fn outcomes(self, table: &Table, pipelines: &[Pipeline; 3]) -> Result<[bool; 5]> {
        let mut outcomes = [false; 5];
        for (k, pipeline) in pipelines.iter().enumerate() {
            let moments = pipeline.moments(table)?;
            let named = || {
                moments
                    .suspect_cells
                    .iter()
                    .map(|suspect| Some(suspect.cell.as_str()) == self.guilty_cell())
            };
            (outcomes[3], outcomes[4]) =
                (named().any(|guilty| guilty), named().any(|guilty| !guilty));
            if k == 2 && moments.excluded.is_empty() {
                outcomes[2] = outcomes[1];
                break;
            }
            let mut edges: Vec<String> = pipeline
                .search(&moments)?
                .graph
                .named_edges()
                .iter()
                .map(ToString::to_string)
                .collect();
            edges.sort();
            outcomes[k] = match self {
                Self::Dependence(_) => edges.iter().any(|edge| edge == "I1 --- I2"),
                _ => edges == TRUE_EDGES,
            };
        }
        Ok(outcomes)
    }
}

pub fn print(effort: f64) -> Result {
    let registry = sepset::registry();
    let study: Study = Study::built_in("kuhnt-becker").ok_or("the study is missing")?.parse()?;
    let model = registry.load_model(&study.model)?;
    let pipeline = |estimator: &str, trim_cells| {
        let mut settings = Settings::default();
        (settings.estimator, settings.trim_cells) = (estimator.into(), trim_cells);
        (settings.criterion, settings.alpha, settings.coherent) = ("test".into(), 0.01, true);
        registry.pipeline(&settings)
    };
    let pipelines = [pipeline("ml", false)?, pipeline("robust", false)?, pipeline("robust", true)?];
    println!(
        "| Situation | ml | robust | robust, cells trimmed | Guilty cell named | Another cell named |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, situation) in SITUATIONS {
        let of_sample = |sample| situation.outcomes(&situation.draw(&*model, sample)?, &pipelines);
        let outcomes: Vec<_> =
            (0..samples(1000, effort)).into_par_iter().map(of_sample).collect::<Result<_>>()?;
        let percent = |k: usize| match outcomes.iter().filter(|outcome| outcome[k]).count() {
            _ if k == 3 && situation.guilty_cell().is_none() => String::new(),
            count => format!("{:.1}", 100.0 * count as f64 / outcomes.len() as f64),
        };
        println!("| {name} | {} |", [0, 1, 2, 3, 4].map(percent).join(" | "));
    }
    Ok(())
}
