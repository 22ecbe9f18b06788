//! The tokens of DOT and of dagitty, whose language is DOT with more kinds of edge.

use std::borrow::Cow;

use super::dagitty;
use super::words::is_word;
use crate::Mark;

/// A cursor that rests on the start of a token.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub rest: &'a str,
    pub is_dagitty: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { rest: text, is_dagitty: false };
        tokens.advance(0);
        tokens
    }

    /// Moves on by `bytes`, and past the spaces, semicolons and comments that follow.
    fn advance(&mut self, bytes: usize) {
        let mut rest = &self.rest[bytes..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            rest = if rest.starts_with('#') || rest.starts_with("//") {
                &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..]
            } else if let Some((_, after)) =
                rest.strip_prefix("/*").and_then(|c| c.split_once("*/"))
            {
                after
            } else {
                break;
            };
        }
        self.rest = rest;
    }

    /// Takes `symbol` if it comes next.
    pub fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.rest.starts_with(symbol);
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    /// Takes the unquoted word `keyword`, in any case, if it comes next.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        let is_next = self.rest.split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword) && !after.starts_with(is_bare)
        });
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    /// Takes an edge, and gives its two marks.
    pub fn edge(&mut self) -> Option<(Mark, Mark)> {
        let mut symbols = dagitty::SYMBOLS.into_iter();
        symbols.find(|symbol| self.take(symbol.0)).map(|(_, near, far)| (near, far))
    }

    /// Takes a word, a number, quoted strings joined by `+`, or a label in angle brackets.
    pub fn name(&mut self) -> Option<Cow<'a, str>> {
        let text = self.rest;
        if let Some(mut name) = self.quoted() {
            let mut ahead = *self;
            while let Some(more) = ahead.take("+").then(|| ahead.quoted()).flatten() {
                name += &more;
                *self = ahead;
            }
            return Some(name.into());
        }
        if text.starts_with('<') && !self.is_dagitty {
            let mut depth = 0_usize;
            let end = text.find(|character| {
                depth = depth + usize::from(character == '<') - usize::from(character == '>');
                depth == 0
            })?;
            self.advance(end + 1);
            return Some(text[1..end].into());
        }
        let is_negative = text
            .strip_prefix('-')
            .is_some_and(|n| n.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
        let length =
            text.len() - text[usize::from(is_negative)..].trim_start_matches(is_bare).len();
        self.advance(length);
        (length > 0).then(|| text[..length].into())
    }

    fn quoted(&mut self) -> Option<String> {
        let mut characters = self.rest.strip_prefix('"')?.char_indices().peekable();
        let mut name = String::new();
        let is_dagitty = self.is_dagitty;
        let is_escaped =
            |&(_, next): &(usize, char)| matches!(next, '"' | '\n') || next == '\\' && !is_dagitty;
        loop {
            match characters.next()? {
                (end, '"') => {
                    self.advance(end + 2);
                    return Some(name);
                }
                (_, '\\') => match characters.next_if(is_escaped) {
                    Some((_, '\n')) => {}
                    escaped => name.push(escaped.map_or('\\', |(_, character)| character)),
                },
                (_, character) => name.push(character),
            }
        }
    }
}

fn is_bare(character: char) -> bool {
    is_word(character) || !character.is_ascii() && !character.is_whitespace()
}
