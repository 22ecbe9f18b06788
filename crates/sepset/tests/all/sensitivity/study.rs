use std::sync::{Arc, Mutex};

use rand::RngExt;
use sepset::study::study::Method;
use sepset::study::{Study, StudyError, StudyResults};
use sepset::{
    Change, Control, Criterion, Estimator, Moments, Needs, Sample, Scatter, Summary, Table, Verdict,
};

const EXAMPLE: &str = include_str!("../../../../../examples/studies/confounded-chain.toml");

const MODEL: &str = r#"
[model]
format = "cg"
variables = [{ name = "g", levels = ["u", "v"] }, { name = "x" }, { name = "y" }]
covariance = [[4.0, 1.0], [1.0, 1.0]]
cells = [
    { levels = ["u"], probability = 0.5, mean = [0.0, 0.0] },
    { levels = ["v"], probability = 0.5, mean = [10.0, 0.0] },
]
"#;

fn run(text: &str) -> Result<StudyResults, StudyError> {
    text.parse::<Study>()?.run(&sepset::registry(), &Control::default())
}

/// The χ² test that also counts the parameters of empty cells.
struct NominalTest(f64);

impl Criterion for NominalTest {
    fn name(&self) -> &str {
        "nominal"
    }

    fn score(&self, _: &Summary, _: &Sample) -> Option<f64> {
        None
    }

    fn judge(&self, change: &Change) -> Verdict {
        let log_p = Change::new(change.sample, change.before, change.after).test().log_p.unwrap();
        Verdict::new(log_p > self.0.ln(), -log_p)
    }

    fn needs(&self) -> Needs {
        Needs::TEST
    }
}

/// An independent solver's percentages of the usual graph in situations A to E, from 300 samples and
/// with nominal degrees of freedom.
#[test]
fn maximum_likelihood_reproduces_the_paper_at_both_levels() {
    let samples = 200.0;
    let mut registry = sepset::registry();
    registry.criteria.add("nominal", |settings| Ok(Arc::new(NominalTest(settings.alpha))));
    let cases = [
        ("test", 0.01, [98.0, 95.0, 77.0, 100.0, 98.0]),
        ("nominal", 0.05, [87.0, 87.0, 50.0, 100.0, 89.0]),
    ];
    for (criterion, alpha, expected) in cases {
        let mut study: Study = Study::built_in("kuhnt-becker").unwrap().parse().unwrap();
        (study.estimators, study.replicates) = (vec![Method::estimator("ml")], samples as usize);
        study.searches[0].settings.insert("alpha".into(), alpha.into());
        study.searches[0].settings.insert("criterion".into(), criterion.into());
        let results = study.run(&registry, &Control::default()).unwrap();
        let usual = ["true", "true", "loses Y1-Y2", "complete", "gains I1-I2"];
        for ((outcome, usual), percent) in results.outcomes.iter().zip(usual).zip(expected) {
            let found = outcome
                .named_graphs
                .iter()
                .find(|graph| graph.name == usual)
                .unwrap()
                .selected
                .share;
            let expected: f64 = percent / 100.0;
            let error = (expected * (1.0 - expected) * (1.0 / samples + 1.0 / 300.0)).sqrt();
            assert!(
                (found - expected).abs() <= 3.0 * error,
                "{} at {alpha}: {found}",
                outcome.situation
            );
        }
    }
}

/// An estimator that keeps the tables that it is shown.
struct Spy(Arc<Mutex<Vec<Table>>>);

impl Estimator for Spy {
    fn name(&self) -> &str {
        "spy"
    }

    fn estimate(&self, table: &Table, scatter: Scatter) -> sepset::Result<Moments> {
        self.0.lock().unwrap().push(table.clone());
        Ok(Moments::of(table, scatter))
    }
}

/// A clean sample, the same sample spoiled, and the rows that differ.
fn spoil(contamination: &str) -> (Table, Table, Vec<usize>) {
    let (seen, mut registry) = (Arc::new(Mutex::new(Vec::new())), sepset::registry());
    let log = seen.clone();
    registry.estimators.add("spy", move |_| Ok(Arc::new(Spy(log.clone()))));
    let text = format!(
        "version = 1\nsizes = [20000]\nreplicates = 1\nestimators = ['spy']\ncontamination = [{{ {contamination} }}]\n{MODEL}"
    );
    text.parse::<Study>().unwrap().run(&registry, &Control::default()).unwrap();
    let [clean, spoiled] = <[Table; 2]>::try_from(seen.lock().unwrap().clone()).unwrap();
    let differs = |&row: &usize| {
        (clean.levels(row), clean.values().row(row))
            != (spoiled.levels(row), spoiled.values().row(row))
    };
    let changed = (0..clean.rows()).filter(differs).collect();
    (clean, spoiled, changed)
}

#[test]
fn each_scheme_does_what_it_says() {
    let (clean, spoiled, changed) =
        spoil("scheme = 'replace', columns = ['y'], value = 7, rows = 10");
    assert_eq!(changed.len(), 10);
    assert!(
        changed.iter().all(|&row| spoiled.values().row(row) == [clean.values()[(row, 0)], 7.0])
    );

    let (clean, spoiled, changed) =
        spoil("scheme = 'move', cell = { g = 'u' }, to = { g = 'v' }, rows = 30");
    assert_eq!((changed.len(), clean.values()), (30, spoiled.values()));

    let near = |found: f64, expected: f64| {
        assert!((found / expected - 1.0).abs() < 0.06, "{found} against {expected}")
    };
    let (clean, spoiled, changed) = spoil("scheme = 'shift', size = 3, share = 0.05");
    assert_eq!(changed.len(), 1000);
    near(spoiled.values()[(changed[0], 0)] - clean.values()[(changed[0], 0)], 6.0);

    let (_, spoiled, changed) = spoil("scheme = 'cluster', size = 4, share = 0.2");
    let cluster = Moments::of(&spoiled.select_rows(&changed), Scatter::Pooled);
    near(cluster.mean()[0], 5.0 + 8.0);
    near(cluster.covariance()[(0, 0)].sqrt(), 0.2);

    let within = |table: &Table| Moments::of(table, Scatter::Pooled).scatter[(0, 0)] / table.n();
    near(within(&spoil("scheme = 'noise', size = 2, share = 1").1), 4.0 + 16.0);
    near(within(&spoil("scheme = 'heavy-tails', df = 8").1), 4.0 * 8.0 / 6.0);
}

#[test]
fn a_sweep_brackets_the_change_point() {
    let mut study: Study = Study::built_in("kuhnt-becker-sweep").unwrap().parse().unwrap();
    (study.estimators, study.replicates) = (vec![Method::estimator("ml")], 20);
    study.contaminations.truncate(1);
    let sweep = &study.run(&sepset::registry(), &Control::default()).unwrap().sweeps[0];
    let (curve, point) = (&sweep.curves[0], sweep.curves[0].change_point.unwrap());
    let share = |value: f64| {
        curve.unchanged[sweep.values.iter().position(|&tried| tried == value).unwrap()].share
    };
    assert!(share(point.between.0) >= 0.5 && share(point.between.1) < 0.5);
    assert!(
        point.between.0 <= point.value && point.value <= point.between.1 && point.value < 1000.0
    );
}

#[test]
fn a_typed_mag_is_compared_by_its_equivalence_class() {
    let mut study: Study = EXAMPLE.parse().unwrap();
    study.replicates = 10;
    study.contaminations.truncate(1);
    let clean = &study.run(&sepset::registry(), &Control::default()).unwrap().outcomes[0];
    assert!(clean.true_graph.unwrap().count >= 7, "{clean:?}");
    assert_eq!(clean.frequencies.edges[0].reference, Some("o->"));
}

#[test]
fn mistakes_name_their_part() {
    let cases = [
        (
            "contamination = [{ scheme = 'shift', rows = 5 }]",
            "contamination `shift`: the scheme `shift` needs `size`",
        ),
        ("contamination = [{ scheme = 'shift', size = 1, df = 3, rows = 5 }]", "takes no `df`"),
        ("contamination = [{ scheme = 'shift', size = 1 }]", "say which rows"),
        ("contamination = [{ scheme = 'shift', size = 1, rows = 51 }]", "no 51 rows"),
        ("contamination = [{ scheme = 'shift', size = 1, share = 5 }]", "between 0 and 1"),
        ("contamination = [{ scheme = 'move', to = { g = 'w' }, rows = 1 }]", "no level `w`"),
        ("contamination = [{ scheme = 'clean' }, { scheme = 'clean' }]", "twice"),
        ("estimators = ['mle']", "estimator `mle`"),
        ("search = [{ critrion = 'aic' }]", "critrion"),
        ("search = [{ trim_cells = true }]", "does not belong"),
        ("edges = ['x --- z']", "`z`"),
        ("replicates = 0", "between 1 and"),
        ("size = 3", "line 3"),
    ];
    for (line, mention) in cases {
        let message =
            run(&format!("version = 1\nsizes = [50]\n{line}\n{MODEL}")).unwrap_err().to_string();
        assert!(message.contains(mention), "{line}: {message}");
    }
    assert!(matches!(run("version = 2\nnew = true"), Err(StudyError::Version)));
}

/// `FUZZ_SECONDS` keeps this going for that long.
#[test]
fn a_study_with_swapped_words_gives_results_or_an_error() {
    const WORDS: [&str; 16] = [
        "0",
        "-1",
        "1e308",
        "nan",
        "inf",
        "[]",
        "{}",
        "''",
        "2",
        "0.5",
        "[1,2]",
        "'x'",
        "'g'",
        "true",
        "'move'",
        "'x <-> y'",
    ];
    let original = format!(
        "version = 1 \n sizes = [ 12 ] \n replicates = 1 \n edges = [ 'x---y' ] \n search = [ {{ class = 'decomposable' , alpha = 0.1 }} ] \n contamination = [ {{ scheme = 'cluster' , columns = [ 'x' ] , spread = 1 , rows = [ 1 , 2 ] , size = {{ from = 1 , to = 9 , steps = 2 , log = true }} }} , {{ scheme = 'heavy-tails' , df = 1 , share = 0.5 , cell = {{ g = 'u' }} }} ] \n {}",
        MODEL.replace(',', " ,").replace('[', "[ ").replace(']', " ]")
    );
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (began, mut case, mut accepted) = (std::time::Instant::now(), 0, 0);
    while case < 2000 || began.elapsed().as_secs() < seconds {
        let (random, mut words) =
            (&mut sepset::random::stream(1, case), original.split(' ').collect::<Vec<_>>());
        let values: Vec<usize> =
            (1..words.len()).filter(|&at| ["=", "[", ","].contains(&words[at - 1])).collect();
        for _ in 0..random.random_range(1..4) {
            words[values[random.random_range(0..values.len())]] =
                WORDS[random.random_range(0..WORDS.len())];
        }
        let text = words.join(" ");
        let report =
            || run(&text).map(|results| sepset::report::text::study::page(&results)).is_ok();
        accepted +=
            u64::from(std::panic::catch_unwind(report).unwrap_or_else(|_| panic!("{text}")));
        case += 1;
    }
    println!("{case} cases, {accepted} accepted");
    assert!(0 < accepted && accepted < case);
}
