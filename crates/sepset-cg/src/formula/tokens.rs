//! Splitting a formula into parts, generators and names.

use sepset_graph::UnknownName;

use super::FormulaError;

/// The generators of one part, each as the numbers of its variables.
pub(super) type Part = Vec<Vec<usize>>;

/// Splits at any of some characters, except between backquotes.
fn split<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    let mut quoted = false;
    text.split(move |character| {
        quoted ^= character == '`';
        !quoted && separators.contains(&character)
    })
    .map(str::trim)
}

/// The parts of a formula, with its words looked up among some names.
pub(super) fn parts(text: &str, names: &[&str]) -> Result<Vec<Part>, FormulaError> {
    if text.matches('`').count() % 2 == 1 {
        return Err(FormulaError::Syntax("a backquote is not closed".into()));
    }
    let mut parts = Vec::new();
    for part in split(text.trim_start().trim_start_matches('~'), &['/']) {
        let generators = split(part, &['+', ',']).filter(|_| !part.is_empty());
        parts.push(
            generators
                .map(|generator| variables(generator, part, names))
                .collect::<Result<Part, _>>()?,
        );
    }
    if parts.len() > 3 {
        return Err(FormulaError::Syntax(format!("it has {} parts", parts.len())));
    }
    if parts.iter().all(Vec::is_empty) {
        return Err(FormulaError::Syntax("it names no variable".into()));
    }
    Ok(parts)
}

fn variables(generator: &str, part: &str, names: &[&str]) -> Result<Vec<usize>, FormulaError> {
    let find = |word: &str| names.iter().position(|name| *name == word);
    let mut variables = Vec::new();
    for word in split(generator, &[':', '*']) {
        if word.is_empty() {
            return Err(FormulaError::Syntax(format!("a name is missing in `{part}`")));
        }
        let quoted = word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let letters = || -> Option<Vec<usize>> {
            word.chars()
                .filter(|letter| !letter.is_whitespace())
                .map(|letter| find(letter.encode_utf8(&mut [0; 4])))
                .collect()
        };
        let name = quoted.unwrap_or(word);
        let found = find(name).map(|variable| vec![variable]).or_else(letters);
        variables.extend(found.ok_or_else(|| UnknownName::among(name, names.iter().copied()))?);
    }
    Ok(crate::sets::collect(variables))
}
