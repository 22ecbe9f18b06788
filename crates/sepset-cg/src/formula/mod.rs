//! Hierarchical interaction models, written as in MIM (Edwards 1990).
//!
//! A formula has three parts, `discrete / linear / quadratic`, which list the generators of g, h
//! and K. Two rules keep the model unchanged when a continuous variable is shifted.

mod tokens;

use std::fmt;

use sepset_core::{Error, Scatter, Schema};
use sepset_graph::UnknownName;

use crate::potential::Generator;
use crate::sets;

/// Why a formula is not that of a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormulaError {
    /// It is not of the form `discrete / linear / quadratic`.
    #[error(
        "the formula cannot be read: {0}; write it as `discrete / linear / quadratic`, such as `a:b / a:x + b:y / x:y`"
    )]
    Syntax(String),
    /// A word is neither a variable nor a run of one-letter variables.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// A discrete generator has a continuous variable.
    #[error(
        "the discrete generator `{generator}` has the continuous variable `{variable}`; move it to the \
         linear or quadratic part, or declare the column discrete"
    )]
    NotDiscrete {
        /// The generator.
        generator: String,
        /// The variable.
        variable: String,
    },
    /// A linear generator does not have exactly one continuous variable.
    #[error(
        "the linear generator `{0}` must have exactly one continuous variable; write one generator for each"
    )]
    NotLinear(String),
    /// A quadratic generator has no continuous variable.
    #[error(
        "the quadratic generator `{0}` has no continuous variable; move it to the discrete part"
    )]
    NotQuadratic(String),
    /// The first rule is broken.
    #[error(
        "the linear generator `{generator}` breaks the rule that its discrete variables must lie in a \
         discrete generator; add `{missing}` to the discrete part"
    )]
    NoDiscreteGenerator {
        /// The linear generator.
        generator: String,
        /// The discrete generator that it needs.
        missing: String,
    },
    /// The second rule is broken.
    #[error(
        "the quadratic generator `{generator}` breaks the rule that its discrete variables must lie in a \
         linear generator of each of its continuous variables; add `{missing}` to the linear part"
    )]
    NoLinearGenerator {
        /// The quadratic generator.
        generator: String,
        /// The linear generator that it needs.
        missing: String,
    },
}

impl From<FormulaError> for Error {
    fn from(error: FormulaError) -> Self {
        Self::plugin(error)
    }
}

/// A hierarchical interaction model. Variables that it does not mention are independent of all others.
///
/// Generators are separated by `+` or `,`, and their variables by `:` or `*`, or by nothing if all
/// names have one letter. A name between backquotes may hold any of these characters.
///
/// ```
/// use sepset_cg::Formula;
/// use sepset_core::{Schema, Variable};
///
/// let factor = |name| Variable::discrete(name, ["0", "1"]);
/// let schema =
///     Schema::new(vec![factor("a"), factor("b"), Variable::continuous("x"), Variable::continuous("y")])?;
/// let formula = Formula::parse("ab/ax,by/xy", &schema)?;
/// assert_eq!(formula.to_string(), "a:b / a:x + b:y / x:y");
/// assert!(Formula::parse("a,b/abx/x", &schema).is_err());
/// # Ok::<(), sepset_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) schema: Schema,
    /// The discrete, linear and quadratic generators, with main effects and without redundant ones.
    parts: [Vec<Vec<usize>>; 3],
}

impl Formula {
    /// Reads a formula and checks its rules.
    ///
    /// # Errors
    /// If it is malformed, names an unknown variable or breaks a rule; the error names the generator.
    pub fn parse(text: &str, schema: &Schema) -> Result<Self, FormulaError> {
        let names: Vec<&str> = (0..schema.len()).map(|variable| schema.name(variable)).collect();
        let mut given = tokens::parts(text, &names)?;
        // A lone part of continuous variables can only be the quadratic one.
        if given.len() == 1
            && given[0].iter().flatten().all(|&variable| !schema.is_discrete(variable))
        {
            given.splice(..0, [Vec::new(), Vec::new()]);
        }
        let mut given = given.into_iter();
        let mut formula = Self {
            schema: schema.clone(),
            parts: std::array::from_fn(|_| given.next().unwrap_or_default()),
        };
        formula.check()?;
        for (part, variables) in formula.parts.iter_mut().zip([
            schema.discrete(),
            schema.continuous(),
            schema.continuous(),
        ]) {
            part.extend(variables.iter().map(|&variable| vec![variable]));
            *part = sets::maximal(std::mem::take(part));
            part.sort_unstable();
        }
        Ok(formula)
    }

    /// Those of some column names that a formula mentions, in their order.
    ///
    /// # Errors
    /// If it is malformed or names another column.
    pub fn mentioned<S: AsRef<str>>(
        text: &str,
        columns: &[S],
    ) -> Result<Vec<String>, FormulaError> {
        let names: Vec<&str> = columns.iter().map(AsRef::as_ref).collect();
        let mentioned = sets::collect(tokens::parts(text, &names)?.into_iter().flatten().flatten());
        Ok(mentioned.into_iter().map(|column| names[column].to_owned()).collect())
    }

    /// Whether some covariance depends on a discrete variable.
    pub fn is_heterogeneous(&self) -> bool {
        self.parts[2].iter().flatten().any(|&variable| self.schema.is_discrete(variable))
    }

    /// The second moments that fitting it needs.
    pub fn scatter(&self) -> Scatter {
        if self.is_heterogeneous() { Scatter::PerCell } else { Scatter::Pooled }
    }

    fn split(&self, generator: &[usize]) -> (Vec<usize>, Vec<usize>) {
        generator.iter().partition(|&&variable| self.schema.is_discrete(variable))
    }

    /// The generators, less those that others imply.
    pub(crate) fn generators(&self) -> Vec<Generator> {
        let mut generators = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let later = self.parts[index + 1..].iter().flatten();
            for variables in
                part.iter().filter(|own| !later.clone().any(|other| sets::is_subset(own, other)))
            {
                let (discrete, continuous) = self.split(variables);
                generators.push(Generator {
                    per_cell: index == 2 && !discrete.is_empty(),
                    discrete,
                    continuous,
                });
            }
        }
        generators
    }

    fn check(&self) -> Result<(), FormulaError> {
        let [discrete_part, linear_part, quadratic_part] = &self.parts;
        let within = |part: &[Vec<usize>], set: &[usize]| {
            part.iter().any(|generator| sets::is_subset(set, generator))
        };
        for generator in discrete_part {
            if let Some(&variable) = self.split(generator).1.first() {
                return Err(FormulaError::NotDiscrete {
                    generator: self.word(generator),
                    variable: self.schema.name(variable).into(),
                });
            }
        }
        for generator in linear_part {
            let (discrete, continuous) = self.split(generator);
            if continuous.len() != 1 {
                return Err(FormulaError::NotLinear(self.word(generator)));
            }
            if !discrete.is_empty() && !within(discrete_part, &discrete) {
                return Err(FormulaError::NoDiscreteGenerator {
                    generator: self.word(generator),
                    missing: self.word(&discrete),
                });
            }
        }
        for generator in quadratic_part {
            let (discrete, continuous) = self.split(generator);
            if continuous.is_empty() {
                return Err(FormulaError::NotQuadratic(self.word(generator)));
            }
            let mut needed = continuous.iter().map(|&variable| sets::union(&discrete, &[variable]));
            if let Some(missing) =
                needed.find(|linear| !discrete.is_empty() && !within(linear_part, linear))
            {
                return Err(FormulaError::NoLinearGenerator {
                    generator: self.word(generator),
                    missing: self.word(&missing),
                });
            }
        }
        Ok(())
    }

    /// A generator as text, its discrete variables first.
    fn word(&self, generator: &[usize]) -> String {
        let name = |&variable: &usize| {
            let name = self.schema.name(variable);
            let plain = !name.contains(['/', '+', ',', ':', '*', '~']) && name.trim() == name;
            if plain { name.to_owned() } else { format!("`{name}`") }
        };
        let (discrete, continuous) = self.split(generator);
        discrete.iter().chain(&continuous).map(name).collect::<Vec<_>>().join(":")
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |part: &Vec<Vec<usize>>| {
            part.iter().map(|generator| self.word(generator)).collect::<Vec<_>>().join(" + ")
        };
        f.write_str(self.parts.each_ref().map(text).join(" / ").trim())
    }
}
