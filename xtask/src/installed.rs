//! The product as a user installs it: `cargo install`, `cargo nvvm new`, `cargo run`, outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use libtest_mimic::Trial;
use nvvm_setup::{DRIVER_VAR, clear, toml_path};

use crate::support::{Result, Tally, capture, cargo, read, root, scratch};

/// Where the user's crates come from.
#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum Route {
    /// A git repository with the working tree's files
    Git,
    /// What `cargo package` makes, unpacked side by side
    Packages,
}

pub(crate) fn run(route: Route) -> Result<Tally> {
    Tally::of_trials(
        vec![Trial::test(format!("installed from {route:?}"), move || Ok(install_and_run(route)?))],
        None,
    )
}

fn install_and_run(route: Route) -> Result<()> {
    let home = tempfile::Builder::new().prefix("installed é ").tempdir()?;
    let (home, source) = (home.path(), scratch(&format!("installed/{route:?}"))?);
    let user = |mut command: Command, dir: &str| {
        command.env_remove("RUSTC_BOOTSTRAP").env_remove(DRIVER_VAR).env("NVVM_DEVICE", "sim");
        command.env("CARGO_TARGET_DIR", home.join("target")).env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.current_dir(home.join(dir));
        command
    };
    let mut install = user(cargo(), "");
    install.args(["install", "--debug", "--root=."]);
    let mut new = user(Command::new(home.join("bin/cargo-nvvm")), "");
    new.args(["nvvm", "new", "first"]);
    clear(&source)?;
    match route {
        Route::Git => {
            commit_working_tree(&source)?;
            let url = format!("file://{}", source.display());
            install.args(["cargo-nvvm", "--locked", "--git", &url]);
            new.args(["--git", &url]);
        }
        Route::Packages => {
            for name in unpack_packages(&source)? {
                let dir = source.join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
                if name == "cargo-nvvm" {
                    install.arg("--path").arg(dir);
                } else {
                    install.arg(format!("--config=patch.crates-io.{name}.path={}", toml_path(&dir)));
                }
            }
        }
    }
    capture(&mut install)?;
    capture(&mut new)?;
    let output = capture(user(cargo(), "first").arg("run"))?;
    if output != "[11.0, 22.0, 33.0], computed on the simulator\n" {
        return Err(format!("the new project printed: {output}").into());
    }
    capture(user(cargo(), "first").arg("test")).map(drop)
}

fn commit_working_tree(repository: &Path) -> Result<()> {
    let git = |words: &str| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", repository.join(".git")).env("GIT_WORK_TREE", root()).current_dir(root());
        capture(git.args(["-c", "user.name=test", "-c", "user.email=test@invalid"]).args(words.split(' ')))
    };
    capture(Command::new("git").args(["init", "--quiet"]).arg(repository))?;
    git("add --all")?;
    git("commit --no-gpg-sign --message=Test").map(drop)
}

/// Returns the packages' names.
fn unpack_packages(dir: &Path) -> Result<Vec<String>> {
    let names =
        fs::read_dir(root().join("crates"))?.map(|entry| Ok(entry?.file_name().display().to_string()));
    let (mut names, target) = (names.collect::<Result<Vec<String>>>()?, scratch("installed/target")?);
    names.retain(|name| {
        read(&root().join("crates").join(name).join("Cargo.toml"))
            .is_ok_and(|text| !text.contains("publish = false"))
    });
    let mut package = cargo();
    package
        .args(["package", "--allow-dirty", "--no-verify", "--exclude-lockfile", "--target-dir"])
        .arg(&target);
    capture(package.args(names.iter().map(|name| format!("--package={name}"))))?;
    for name in &names {
        let file = target.join(format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION")));
        capture(Command::new("tar").arg("-xmf").arg(file).arg("-C").arg(dir))?;
    }
    Ok(names)
}
