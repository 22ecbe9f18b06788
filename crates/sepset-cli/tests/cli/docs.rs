//! The commands in the README and the manual, run as a reader would run them.
//!
//! A `sepset` line in an `sh` block is run. A block after `<!-- file: NAME -->` is saved under that
//! name, and one after `<!-- output -->` must be part of what the last command printed.

use std::fs;
use std::path::Path;

use crate::run::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Returns the number of commands.
fn follow(page: &Path) -> usize {
    let folder = Folder::new();
    for part in ["examples/data", "examples/studies"] {
        fs::create_dir_all(folder.path(part)).unwrap();
        for entry in fs::read_dir(Path::new(ROOT).join(part)).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path(part).join(entry.file_name())).unwrap();
        }
    }
    let text = fs::read_to_string(page).unwrap().replace("cargo run --release --", "sepset");
    let pieces: Vec<&str> = text.split("```").collect();
    let (mut printed, mut commands) = (String::new(), 0);
    for [prose, block] in pieces.as_chunks().0 {
        let (language, body) = block.split_once('\n').unwrap();
        let marker = prose
            .trim_end()
            .lines()
            .last()
            .and_then(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
        if let Some(name) = marker.and_then(|marker| marker.strip_prefix("file: ")) {
            folder.write(name, body);
        } else if marker == Some("output") {
            let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            for line in body.lines().filter(|line| line.trim() != "…") {
                assert!(
                    words(&printed).contains(&words(line)),
                    "{page:?} shows `{line}`, but the output is:\n{printed}"
                );
            }
        } else if language == "sh" {
            for line in
                body.replace("\\\n", " ").lines().filter_map(|line| line.strip_prefix("sepset "))
            {
                printed = run_line(&folder, line);
                commands += 1;
            }
        }
    }
    commands
}

fn run_line(folder: &Folder, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [arguments @ .., ">", file] => folder.write(file, folder.text(arguments)).read(file),
        arguments => folder.text(arguments),
    }
}

#[test]
fn the_readme_works() {
    assert!(follow(&Path::new(ROOT).join("README.md")) > 0);
}

#[test]
fn the_manual_works() {
    let pages =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let commands: usize = pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| follow(&page))
        .sum();
    assert!(commands > 20, "only {commands} commands were found");
}
