//! Checks, outside the checkout, that what users install works.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Result, run, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The crates that must be usable alone, with the example that uses each.
const ALONE: [(&str, &str); 2] =
    [("sepset-graph", "graph_alone.rs"), ("sepset-robust", "robust_alone.rs")];

pub fn check() -> Result {
    let folder = TempDir::new()?;
    let (outside, root) = (folder.path(), workspace());
    let cargo = || {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(outside).env("CARGO_TARGET_DIR", root.join("target/packaging"));
        // Speed is not checked here, and unoptimised builds can share their dependencies.
        command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    };

    let url = format!("file://{}", root.display());
    run(cargo().args([
        "install",
        "--debug",
        "--locked",
        "--root",
        "from-git",
        "--git",
        &url,
        "sepset-cli",
    ]))?;
    run_main_job(&outside.join("from-git"))?;

    run(cargo()
        .args(["package", "--workspace", "--no-verify", "--manifest-path"])
        .arg(root.join("Cargo.toml")))?;
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in std::fs::read_dir(root.join("crates"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let archive = root.join(format!("target/packaging/package/{name}-{VERSION}.crate"));
        run(Command::new("tar").arg("-xmzf").arg(archive).current_dir(outside))?;
        patches += &format!(
            "{name} = {{ path = '{}' }}\n",
            outside.join(format!("{name}-{VERSION}")).display()
        );
    }
    // The unpacked archives stand in for the registry.
    std::fs::write(outside.join("patches.toml"), patches)?;
    let patched = ["--config", "patches.toml"];
    run(cargo()
        .args([
            "install",
            "--debug",
            "--root",
            "from-packages",
            "--path",
            &format!("sepset-cli-{VERSION}"),
        ])
        .args(patched))?;
    run_main_job(&outside.join("from-packages"))?;

    for (name, example) in ALONE {
        let project = outside.join(format!("uses-{name}"));
        std::fs::create_dir_all(project.join("src"))?;
        std::fs::copy(root.join("examples/examples").join(example), project.join("src/main.rs"))?;
        let manifest = format!(
            "[package]\nname = 'uses-{name}'\nedition = '2024'\n[dependencies]\n{name} = '{VERSION}'\n"
        );
        std::fs::write(project.join("Cargo.toml"), manifest)?;
        run(cargo()
            .args(["run", "--manifest-path"])
            .arg(project.join("Cargo.toml"))
            .args(patched))?;
    }
    println!("packaging: both installations and both single-crate projects work");
    Ok(())
}

fn run_main_job(installation: &Path) -> Result {
    let mut command = Command::new(installation.join("bin/sepset"));
    let output = command
        .args(["compare", "--json"])
        .arg(workspace().join("examples/data/penguins.csv"))
        .output()?;
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    if answer["runs"][0]["n"] != 333 {
        return Err(format!(
            "the binary in {} did not analyse the 333 penguins",
            installation.display()
        )
        .into());
    }
    Ok(())
}
