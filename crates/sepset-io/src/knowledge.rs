//! Background knowledge: Tetrad's file, and plain statements about directions and adjacency.

use std::collections::BTreeMap;
use std::path::Path;

use sepset_core::{Knowledge, Statement};

use crate::error::{Problem, ReadError, Result};
use crate::read::name_of;
use crate::{limits, read_text, text};

type Pairing = fn(String, String) -> Statement;

#[derive(Clone, Copy)]
enum Section {
    Tiers,
    Pairs(Pairing),
    /// A line of causes, then a line of effects.
    Groups(Pairing),
}

/// Reads a knowledge file, as [`parse_knowledge`] describes it.
///
/// # Errors
/// If the file cannot be read or a line cannot be understood.
pub fn read_knowledge(path: &Path) -> Result<Knowledge, ReadError> {
    parse_knowledge(&read_text(path)?).map_err(|problem| problem.in_file(&name_of(path)))
}

/// Parses Tetrad's sections `addtemporal`, `forbiddirect`, `requiredirect`, `forbiddengroup` and
/// `requiredgroup`, and plain statements, which may stand anywhere.
///
/// ```
/// let knowledge = sepset_io::parse_knowledge(
///     "tier 1 age sex
///      tier 2 \"blood pressure\" dose
///      require age --> dose
///      forbid sex --- dose  # no edge of any kind",
/// )?;
/// assert_eq!(knowledge.statements.len(), 4);
/// # Ok::<(), sepset_io::Problem>(())
/// ```
///
/// # Errors
/// Names the first line that cannot be understood.
pub fn parse_knowledge(text: &str) -> Result<Knowledge, Problem> {
    let mut parser = Parser::default();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        parser.line = index + 1;
        parser.take(&parser.words(line)?)?;
    }
    parser.finish()
}

#[derive(Default)]
struct Parser {
    knowledge: Knowledge,
    line: usize,
    section: Option<Section>,
    /// The first line of a group, with its number.
    causes: Option<(usize, Vec<String>)>,
    tiers: BTreeMap<u32, Vec<String>>,
    /// The line and number of each tier that has a mark, with that mark.
    marks: Vec<(usize, u32, char)>,
}

impl Parser {
    fn fault(&self, reason: impl Into<String>) -> Problem {
        Problem::Knowledge { line: self.line, reason: reason.into() }
    }

    /// Splits at spaces and commas outside quotes, up to any comment.
    fn words(&self, line: &str) -> Result<Vec<String>> {
        let is_gap = |c: char| c.is_whitespace() || c == ',';
        let (mut words, mut rest) = (Vec::new(), line.trim_start_matches(is_gap));
        while !(rest.is_empty() || rest.starts_with('#') || rest.starts_with("//")) {
            let (word, after) = match rest.strip_prefix('"') {
                Some(quoted) => {
                    quoted.split_once('"').ok_or(Problem::OpenQuote { line: self.line })?
                }
                None => rest.split_once(is_gap).unwrap_or((rest, "")),
            };
            words.push(text::composed(word));
            rest = after.trim_start_matches(is_gap);
        }
        Ok(words)
    }

    fn take(&mut self, words: &[String]) -> Result<()> {
        let Some(first) = words.first() else { return Ok(()) };
        let keyword = first.to_lowercase();
        let section = match (&*keyword, &words[1..]) {
            ("/knowledge", []) => None,
            ("addtemporal", []) => Some(Section::Tiers),
            ("forbiddirect", []) => Some(Section::Pairs(Statement::ForbidDirected)),
            ("requiredirect", []) => Some(Section::Pairs(Statement::RequireDirected)),
            ("forbiddengroup", []) => Some(Section::Groups(Statement::ForbidDirected)),
            ("requiredgroup", []) => Some(Section::Groups(Statement::RequireDirected)),
            ("require" | "forbid", [from, edge, to]) => {
                return self.take_edge(keyword == "require", from, edge, to);
            }
            ("tier", [number, names @ ..]) if number.starts_with(|c: char| c.is_ascii_digit()) => {
                return self.take_tier(number, names);
            }
            _ => return self.take_in_section(words),
        };
        self.section = section;
        self.check_no_open_group()
    }

    fn take_in_section(&mut self, words: &[String]) -> Result<()> {
        match (self.section, words) {
            (Some(Section::Tiers), _) => self.take_tier(&words[0], &words[1..]),
            (Some(Section::Pairs(pairing)), [_, _]) => self.pair(pairing, &words[..1], &words[1..]),
            (Some(Section::Pairs(_)), _) => {
                Err(self.fault("expected two names, the cause and then the effect"))
            }
            (Some(Section::Groups(pairing)), _) => match self.causes.take() {
                Some((_, causes)) => self.pair(pairing, &causes, words),
                None => {
                    self.causes = Some((self.line, words.to_vec()));
                    Ok(())
                }
            },
            (None, _) => Err(self.fault(format!(
                "`{}` starts no statement; write `tier 1 a b`, `require a --> b` or `forbid a --- b`, or start one of Tetrad's sections, such as `addtemporal`",
                text::excerpt(words[0].as_bytes())
            ))),
        }
    }

    fn take_edge(&mut self, required: bool, from: &str, edge: &str, to: &str) -> Result<()> {
        let (directed, adjacent): (Pairing, Pairing) = if required {
            (Statement::RequireDirected, Statement::RequireAdjacent)
        } else {
            (Statement::ForbidDirected, Statement::ForbidAdjacent)
        };
        let (from, to) = (from.to_owned(), to.to_owned());
        let statement = match edge {
            "-->" | "->" | "→" => directed(from, to),
            "<--" | "<-" | "←" => directed(to, from),
            "---" | "--" | "-" | "—" => adjacent(from, to),
            _ => return Err(self.fault("the edge must be `-->`, or `---` for any adjacency")),
        };
        self.knowledge.statements.push((self.line, statement));
        Ok(())
    }

    fn take_tier(&mut self, number: &str, names: &[String]) -> Result<()> {
        let digits = number.trim_end_matches(['*', '-', ':']);
        let tier = digits.parse().map_err(|_| {
            let word = text::excerpt(number.as_bytes());
            self.fault(format!("`{word}` is not the number of a tier; write `1 a b`"))
        })?;
        let marks = ['*', '-'].into_iter().filter(|&mark| number.contains(mark));
        self.marks.extend(marks.map(|mark| (self.line, tier, mark)));
        self.tiers.entry(tier).or_default().extend_from_slice(names);
        self.knowledge.statements.push((self.line, Statement::Tier(tier, names.to_vec())));
        Ok(())
    }

    fn pair(&mut self, pairing: Pairing, causes: &[String], effects: &[String]) -> Result<()> {
        let (statements, pairs) = (&mut self.knowledge.statements, causes.len() * effects.len());
        if statements.len() + pairs > limits::STATEMENTS {
            return Err(
                self.fault(format!("this makes more than {} statements", limits::STATEMENTS))
            );
        }
        for cause in causes {
            // A name on both sides of a group is no mistake, but a pair with one name is.
            let is_kept = |&effect: &&String| effect != cause || pairs == 1 || cause.contains('*');
            for effect in effects.iter().filter(is_kept) {
                statements.push((self.line, pairing(cause.clone(), effect.clone())));
            }
        }
        Ok(())
    }

    fn check_no_open_group(&self) -> Result<()> {
        self.causes.as_ref().map_or(Ok(()), |&(line, _)| {
            let reason = "this line of causes needs a line of effects after it".into();
            Err(Problem::Knowledge { line, reason })
        })
    }

    /// A `*` forbids directed edges within a tier, and a `-` those that skip the next tier.
    fn finish(mut self) -> Result<Knowledge> {
        self.check_no_open_group()?;
        let (tiers, mut marks) = (std::mem::take(&mut self.tiers), std::mem::take(&mut self.marks));
        marks.sort_by_key(|&(line, tier, mark)| (tier, mark, line));
        marks.dedup_by_key(|&mut (_, tier, mark)| (tier, mark));
        for (line, tier, mark) in marks {
            self.line = line;
            let names = &tiers[&tier];
            if mark == '-' {
                for (_, later) in tiers.range(tier..).skip(2) {
                    self.pair(Statement::ForbidDirected, names, later)?;
                }
            } else if names.len() > 1 || names.iter().any(|name| name.contains('*')) {
                self.pair(Statement::ForbidDirected, names, names)?;
            }
        }
        Ok(self.knowledge)
    }
}
