//! `cargo xtask ui`: each file gives the errors that its `//~ ERROR` comments name, or else builds.

use std::sync::Mutex;

use cuda_builder::NvvmArch;
use cuda_builder::internal::assemble;

use crate::directives::{Case, SuiteOptions, trials};
use crate::support::{Result, Tally, root};

pub(crate) fn run(options: &SuiteOptions) -> Result<Tally> {
    Tally::of_trials(trials("tests/ui", &[NvvmArch::default()], options, check)?, options.filter.as_deref())
}

/// A comment `//~ ERROR text` or `//~ WARN text`. Each `^` after the `~` means one line up.
struct Expectation<'a> {
    line: usize,
    level: &'static str,
    text: &'a str,
}

fn expectations(source: &str) -> Result<Vec<Expectation<'_>>> {
    let comments =
        (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("//~")?.1)));
    let parse = |(line, comment): (usize, &'_ str)| {
        let rest = comment.trim_start_matches('^');
        let level = [("ERROR", "error"), ("WARN", "warning")]
            .into_iter()
            .find(|level| rest.trim_start().starts_with(level.0));
        let level = level.ok_or(format!("line {line}: expected `//~ ERROR` or `//~ WARN`"))?;
        let start = comment.len() - rest.trim_start().len() + level.0.len();
        Ok::<_, String>((line.saturating_sub(comment.len() - rest.len()), level.1, start))
    };
    let each = comments.map(|(line, comment)| {
        let (line, level, start) = parse((line, comment))?;
        Ok(Expectation { line, level, text: comment[start..].trim_start_matches(':').trim() })
    });
    each.collect()
}

fn check(case: &Case) -> Result<()> {
    let (mut command, session, ptx) = case.command()?;
    let output = command.arg("--color=never").output()?;
    let stderr = String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", root().display()), "");
    let expected = expectations(&case.source)?;
    let must_fail = expected.iter().any(|expectation| expectation.level == "error");
    // A crash of the compiler has another exit code, and is never what a test wants.
    if output.status.code() != Some(must_fail.into()) {
        return Err(format!("the compiler ended with {}\n{stderr}", output.status).into());
    }
    if !must_fail {
        assemble(&session.toolkit, case.arch(), &ptx, &ptx.with_extension("cubin"))?;
    }

    let messages: Vec<&str> = stderr.split("\n\n").map(str::trim_start).collect();
    let meets = |message: &str, expectation: &Expectation<'_>| {
        // The source line is quoted with its comment, which must not count as the text.
        let says = message
            .lines()
            .any(|line| line.split("//~").next().is_some_and(|line| line.contains(expectation.text)));
        says && message.starts_with(expectation.level)
            && message.contains(&format!("{}:{}:", case.file.display(), expectation.line))
    };
    if let Some(missing) =
        expected.iter().find(|expectation| !messages.iter().any(|message| meets(message, expectation)))
    {
        return Err(format!(
            "line {} gave no {} with `{}`\n{stderr}",
            missing.line, missing.level, missing.text
        )
        .into());
    }
    let errors = messages
        .iter()
        .filter(|message| message.starts_with("error") && !message.starts_with("error: aborting"));
    if let Some(extra) =
        { errors }.find(|message| !expected.iter().any(|expectation| meets(message, expectation)))
    {
        return Err(format!("an error that no comment expects:\n{extra}").into());
    }

    if case.snapshot {
        // Both pipelines share the file, since they must say the same. Inlining may change the order.
        let mut sorted: Vec<_> = messages.into_iter().filter(|message| !message.is_empty()).collect();
        sorted.sort_by_key(|message| (message.starts_with("error: aborting"), *message));
        static SNAPSHOTS: Mutex<()> = Mutex::new(());
        let _turn = SNAPSHOTS.lock();
        case.compare(&sorted.join("\n\n"), &root().join(&case.file).with_extension("stderr"))?;
    }
    Ok(())
}
