//! From a graph or a formula to a reported fit.

mod coefficients;
mod diagnostics;
mod strengths;
mod uncertainty;

use std::collections::BTreeMap;
use std::sync::Arc;

use sepset_core::{Blocks, Error, Fit, FitOptions, Moments, Result, Status, Summary, Test};

use crate::data::{Data, Piece};
use crate::dimension::{self, On};
use crate::failure::Fallible;
use crate::model::CgModel;
use crate::potential::Kind;
use crate::structure::Structure;
use crate::{Formula, sets, solve};

/// What a report needs to know about a model besides its fit.
struct Shape<'a> {
    /// Its interaction graph.
    structure: &'a Structure,
    /// Whether it is the graphical model of that graph.
    graphical: bool,
    /// The generators of g, in groups that each meet the earlier ones in a complete separator.
    discrete: Vec<(Vec<Vec<usize>>, Vec<usize>)>,
    parameters: Blocks,
    /// The estimable means and covariances.
    estimable: Blocks,
}

pub(crate) fn graphical(data: &Data, structure: &Structure, options: FitOptions) -> Result<Fit> {
    let piece = data.assemble(structure)?;
    let atoms = structure.atoms(data.space(), data.schema().discrete()).into_iter();
    let discrete = atoms
        .map(|atom| Ok((structure.cliques(&atom.variables)?, atom.separator)))
        .collect::<Fallible<_>>()?;
    let [parameters, estimable] =
        [On::SampleSpace, On::Occupied].map(|on| dimension::parameters(data, structure, on));
    let mut fit = report(
        data,
        piece,
        &Shape { structure, graphical: true, discrete, parameters, estimable },
        options,
    )?;
    if data.heterogeneous
        && let Ok(test) = homogeneity(data, structure)
        && let Some(p_value) = test.p_value()
    {
        let p_value =
            if p_value < 1e-4 { "p < 0.0001".into() } else { format!("p = {p_value:.4}") };
        fit.notes.push(format!(
            "Test of homogeneity (one covariance for all cells, same graph): deviance {:.2} on {} df, {p_value}.",
            test.deviance, test.df
        ));
    }
    Ok(fit)
}

/// Fits a hierarchical model. The fit's graph joins the variables that share a generator, and its
/// deviance is against the saturated model that is heterogeneous if the formula is.
///
/// ```
/// use sepset_cg::{Formula, fit_formula};
/// use sepset_core::{Column, FitOptions, Moments, Table};
///
/// let factor = |levels: &str| Column::Discrete(levels.chars().map(String::from).collect());
/// let table = Table::from_columns([
///     ("a", factor("00001111")),
///     ("b", factor("00110011")),
///     ("x", Column::Continuous(vec![1.0, 2.0, 4.0, 3.5, 2.0, 3.0, 6.5, 5.0])),
/// ])?;
/// // The effects of a and b on x add up.
/// let formula = Formula::parse("a:b / a:x + b:x / x", table.schema())?;
/// let fit = fit_formula(&Moments::of(&table, formula.scatter()), &formula, FitOptions::default())?;
/// assert_eq!(fit.df.total(), 1.0);
/// # Ok::<(), sepset_core::Error>(())
/// ```
///
/// # Errors
/// If the formula was read for other variables, a column is constant or collinear, or the model has
/// no MLE or is too large.
pub fn fit_formula(moments: &Moments, formula: &Formula, options: FitOptions) -> Result<Fit> {
    let (ours, theirs) = (&formula.schema, &*moments.schema);
    if ours.empty_graph() != theirs.empty_graph() || ours.discrete() != theirs.discrete() {
        return Err(Error::Shape(
            "the formula was read for other variables than those of the data".into(),
        ));
    }
    moments.check()?;
    let (data, generators) =
        (Data::new(moments, formula.is_heterogeneous())?, formula.generators());
    let (mut structure, mut scopes) =
        (Structure::empty(theirs), BTreeMap::<Kind, Vec<Vec<usize>>>::new());
    for generator in &generators {
        structure.complete(&sets::union(&generator.discrete, &generator.continuous));
        let mut hold = |kind, scope: &[usize]| scopes.entry(kind).or_default().push(scope.to_vec());
        hold(Kind::Discrete, &generator.discrete);
        for (at, &y) in generator.continuous.iter().enumerate() {
            hold(Kind::Linear(y), &generator.discrete);
            let scope = if generator.per_cell { &generator.discrete[..] } else { &[] };
            generator.continuous[at..].iter().for_each(|&z| hold(Kind::Quadratic(y, z), scope));
        }
    }
    scopes.values_mut().for_each(|scopes| *scopes = sets::maximal(std::mem::take(scopes)));
    let count = |on| {
        let wanted =
            scopes.iter().filter(|(kind, _)| on == On::SampleSpace || **kind != Kind::Discrete);
        let each = wanted
            .map(|(&kind, scopes)| dimension::of_kind(kind, dimension::span(&data, scopes, on)));
        each.fold(Blocks::new(-1.0, 0.0, 0.0), |sum, own| sum + own)
    };
    let parameters = count(On::SampleSpace);
    // The graphical model contains this one, and is faster to fit if it is no larger.
    let mut fit = if parameters == dimension::parameters(&data, &structure, On::SampleSpace) {
        graphical(&data, &structure, options)?
    } else {
        let (piece, discrete) =
            (solve::fit(&data, &generators)?, vec![(scopes[&Kind::Discrete].clone(), Vec::new())]);
        let shape = Shape {
            structure: &structure,
            graphical: false,
            discrete,
            parameters,
            estimable: count(On::Occupied),
        };
        report(&data, piece, &shape, options)?
    };
    fit.notes.insert(0, format!("Formula: {formula}"));
    Ok(fit)
}

pub(crate) fn homogeneity(data: &Data, structure: &Structure) -> Result<Test> {
    let measure = |data: &Data| -> Result<_> {
        Ok((
            data.log_likelihood(structure, &data.variables())?,
            dimension::parameters(data, structure, On::Occupied),
        ))
    };
    let (larger, smaller) = (measure(data)?, measure(&Data::new(&data.moments, false)?)?);
    Ok(data.moments.sample().test(2.0 * (larger.0 - smaller.0), larger.1 - smaller.1))
}

fn report(data: &Data, mut piece: Piece, shape: &Shape<'_>, options: FitOptions) -> Result<Fit> {
    let (schema, mut notes) = (data.schema(), Vec::new());
    let (mut rank, mut supports) = (0.0, Vec::new());
    for (generators, separator) in &shape.discrete {
        let face = dimension::face(data, generators)?;
        let by_rank =
            (!face.nodes.iter().all(|node| node.states.is_full())).then(|| face.rank(generators));
        if by_rank == Some(None) {
            notes.push("The tables are too large for a rank, so df may be too small.".to_owned());
        }
        rank += by_rank.flatten().unwrap_or_else(|| {
            dimension::span(data, generators, On::SampleSpace).min(face.count())
        });
        rank -= data.margin(separator).counts.len() as f64;
        for node in face.nodes {
            let support = Arc::new(node.states);
            // This makes the probabilities that the iteration drove towards 0 exactly 0.
            if generators.len() > 1 && !support.is_full() {
                piece.potential.push(Kind::Discrete, support.clone());
            }
            supports.push(support);
        }
    }
    let possible = dimension::on_supports(
        data,
        Vec::new(),
        &supports.iter().map(|grid| &**grid).collect::<Vec<_>>(),
    )?
    .count();
    let all = dimension::span(data, &[schema.discrete().to_vec()], On::SampleSpace);
    let status = if possible < all { piece.status.max(Status::Boundary) } else { piece.status };

    let graph = shape.structure.to_graph(schema);
    let summary =
        Summary::new(data.raw(piece.log_likelihood), shape.parameters, graph.edge_count());
    let model = Arc::new(CgModel::fitted(data, piece.potential));
    let mut fit = Fit::new(
        describe(data, shape.graphical),
        graph,
        status,
        data.moments.sample(),
        summary,
        model.clone(),
    );
    let (cells, size) = (data.cells.len() as f64, schema.continuous().len() as f64);
    let covariances = if data.heterogeneous { cells } else { 1.0 } * size * (size + 1.0) / 2.0;
    fit.df = Blocks::new(
        possible - 1.0 - rank,
        cells * size - shape.estimable.means,
        covariances - shape.estimable.scatter,
    );
    match data.saturated(&data.variables()) {
        Ok(saturated) => fit.deviance = Some((2.0 * (saturated - piece.log_likelihood)).max(0.0)),
        Err(failure) => {
            let reason = failure.reason().split(';').next().unwrap_or_default();
            notes.push(format!("There is no deviance, because the saturated model has no maximum likelihood estimate: {reason}."));
        }
    }
    fit.notes = notes;
    (fit.strengths, fit.strength_meaning) =
        strengths::strengths(data, shape.structure, shape.graphical, &model);
    if options.coefficients || options.standard_errors {
        coefficients::list(&mut fit, &model, options.standard_errors)?;
    }
    if options.diagnostics {
        fit.residuals = diagnostics::residual_correlations(data, shape.structure, &model)?;
        fit.independences = diagnostics::independences(data, shape.structure);
    }
    Ok(fit)
}

fn describe(data: &Data, graphical: bool) -> String {
    let (schema, class) = (data.schema(), if graphical { "graphical" } else { "hierarchical" });
    match (schema.discrete().is_empty(), schema.continuous().is_empty(), data.heterogeneous) {
        (true, ..) => "Gaussian graphical model".into(),
        (_, true, _) => format!("{class} log-linear model"),
        (.., true) => format!("heterogeneous {class} CG interaction model"),
        _ => format!("homogeneous {class} CG interaction model"),
    }
}
