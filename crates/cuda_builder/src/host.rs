//! Talking to the cargo whose build script we run in, if there is one.

use std::env;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// The build script's `OUT_DIR`. `cargo run` sets that variable too, but not the other.
pub(crate) fn out_dir() -> Option<PathBuf> {
    env::var_os("CARGO_CFG_TARGET_ARCH").and(env::var_os("OUT_DIR")).map(PathBuf::from)
}

/// Cargo reports a custom profile as the one that it inherits from.
pub(crate) fn is_release() -> bool {
    out_dir().is_none() || env::var_os("PROFILE").is_none_or(|profile| profile != "debug")
}

/// The folder that the host's build lies in, whatever its profile, target and layout.
pub(crate) fn target_root() -> Option<PathBuf> {
    let out_dir = out_dir()?;
    // It is ROOT/[TRIPLE/]PROFILE/build/PACKAGE/out, and the two profiles can share what lies above them.
    let root =
        out_dir.ancestors().take(4).find(|dir| dir.ends_with("build")).and_then(|dir| dir.parent()?.parent());
    Some(root.unwrap_or(&out_dir).to_owned())
}

/// Whether messages may have colours.
pub(crate) fn colours() -> bool {
    std::io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none()
}

/// Shows text on a build that succeeds, when cargo hides a build script's stderr.
pub(crate) fn show(text: &str) {
    if out_dir().is_some() {
        text.trim_end().lines().for_each(|line| println!("cargo::warning={line}"));
    } else if !text.is_empty() {
        eprintln!("{}", text.trim_end());
    }
}

/// Shows a warning of our own.
pub(crate) fn warn(text: &str) {
    show(&format!("{}{text}", if out_dir().is_some() { "" } else { "warning: " }));
}

/// Runs the build script again when this file or folder changes.
pub(crate) fn watch(path: &Path) {
    if out_dir().is_some() && path.exists() {
        // A line break would end the directive, and start another. Watching the folder above is safe.
        let printable = path.ancestors().find_map(|path| path.to_str().filter(|text| !text.contains('\n')));
        println!("cargo::rerun-if-changed={}", printable.unwrap_or("."));
    }
}

/// Runs the build script again when this environment variable changes.
pub(crate) fn watch_var(name: &str) {
    if out_dir().is_some() {
        println!("cargo::rerun-if-env-changed={name}");
    }
}

/// Watches what a dep-info file lists, except for the files below `generated`.
pub(crate) fn watch_dep_info(file: &Path, generated: &[&Path]) {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    for path in dep_info_files(&text) {
        if !generated.iter().any(|dir| path.starts_with(dir)) {
            watch(&path);
        }
    }
    watch_dep_info_vars(&text);
}

/// Watches the variables that `env!` read, according to rustc's dep-info.
pub(crate) fn watch_dep_info_vars(text: &str) {
    for name in text.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next()) {
        if !name.starts_with("CARGO") && name != "OUT_DIR" {
            watch_var(name);
        }
    }
}

/// The inputs of a Makefile rule, in which only spaces are escaped.
fn dep_info_files(text: &str) -> Vec<PathBuf> {
    let text = text.replace("\\\n", " ");
    let inputs = text.lines().next().and_then(|rule| rule.split_once(": ")).map_or("", |rule| rule.1);
    let inputs = inputs.replace("\\ ", "\0");
    inputs.split(' ').filter(|input| !input.is_empty()).map(|input| input.replace('\0', " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dep_info_paths_keep_their_spaces() {
        let files = dep_info_files("/t\\ t/k.ptx: /a\\ é/lib.rs /b.rs\n\n/b.rs:\n");
        assert_eq!(files, [Path::new("/a é/lib.rs"), Path::new("/b.rs")]);
    }
}
