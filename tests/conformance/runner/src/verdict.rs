//! Judging results against the list of known failures, and the summary.

use std::collections::BTreeMap;

use nvvm_conformance::{Expected, Test};

use crate::worker::Ending;

/// The exit code of a program that panicked.
const PANIC: i32 = 101;

pub(crate) enum Outcome {
    Passed,
    Failed(String),
    OutOfScope,
}

pub(crate) fn judge(expected: &Expected, ending: &Ending) -> Outcome {
    if ending.code != if expected.panics { PANIC } else { 0 } {
        return Outcome::Failed(format!("exit code {}: {}", ending.code, ending.stderr.trim()));
    }
    let Some(wanted) = expected.stdout.as_ref().filter(|wanted| **wanted != ending.stdout) else {
        return Outcome::Passed;
    };
    let same = wanted.lines().zip(ending.stdout.lines()).take_while(|(a, b)| a == b).count();
    let line = |text: &'_ str| text.lines().nth(same).unwrap_or_default().to_owned();
    Outcome::Failed(format!(
        "line {} of the output is `{}`, not `{}`",
        same + 1,
        line(&ending.stdout),
        line(wanted)
    ))
}

/// Whether the list has an entry for this test on this device.
fn is_listed(list: &str, test: &Test, device: &str) -> bool {
    list.lines().filter_map(|line| line.strip_prefix(&test.name)?.split_once(": ")).any(|(places, _)| {
        let is_here = |place: &str| place == test.pipeline || place == device;
        places.is_empty()
            || places.starts_with(" [") && places.trim_matches([' ', '[', ']']).split(' ').all(is_here)
    })
}

/// Prints each surprise and a table, and returns whether there was no surprise. Known failures count as skipped.
pub(crate) fn report(results: &[(&Test, Outcome)], list: &str, device: &str) -> bool {
    let mut table = BTreeMap::<(&str, &str), [usize; 3]>::new();
    let (mut passed, mut failed, mut known) = (0, 0, 0);
    for (test, outcome) in results {
        let row = table.entry((test.name.split('/').next().unwrap_or_default(), &test.pipeline)).or_default();
        let surprise = match (outcome, is_listed(list, test, device)) {
            (Outcome::OutOfScope, _) => {
                row[2] += 1;
                continue;
            }
            (Outcome::Passed, true) => Some("it passes, but is listed as a known failure"),
            (Outcome::Failed(why), false) => Some(&**why),
            _ => None,
        };
        let passes = matches!(outcome, Outcome::Passed);
        row[usize::from(!passes)] += 1;
        *(if surprise.is_some() {
            &mut failed
        } else if passes {
            &mut passed
        } else {
            &mut known
        }) += 1;
        if let Some(why) = surprise {
            let why: String =
                why.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
            println!("FAILED {} [{}]: {why}", test.name, test.pipeline);
        }
    }
    println!("\n| suite, on the {device} | pipeline | pass | fail | share | out of scope |");
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    for ((suite, pipeline), [pass, fail, out]) in table {
        let share = 100.0 * pass as f64 / (pass + fail).max(1) as f64;
        println!("| {suite} | {pipeline} | {pass} | {fail} | {share:.1}% | {out} |");
    }
    println!("\n{passed} passed, {failed} failed, {known} skipped");
    failed == 0 && passed > 0
}

#[cfg(test)]
mod tests {
    use nvvm_conformance::Plan;

    use super::*;

    #[test]
    fn an_entry_holds_only_where_it_says() {
        let test = |name: &str| Test {
            name: name.into(),
            pipeline: "debug".into(),
            plan: Plan::NotBuilt(String::new()),
        };
        let list = "coretests/a::b: why\nui/c.rs [debug sim]: why\nui/d.rs [release]: why";
        assert!(
            is_listed(list, &test("coretests/a::b"), "gpu") && !is_listed(list, &test("coretests/a"), "gpu")
        );
        assert!(is_listed(list, &test("ui/c.rs"), "sim") && !is_listed(list, &test("ui/c.rs"), "gpu"));
        assert!(!is_listed(list, &test("ui/d.rs"), "sim"));
        assert!(!report(
            &[(&test("coretests/a::b"), Outcome::Passed), (&test("ui/d.rs"), Outcome::Passed)],
            list,
            "sim"
        ));
    }
}
