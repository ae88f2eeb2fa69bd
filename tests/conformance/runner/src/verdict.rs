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

/// The counts of a run. Known failures count as skipped.
#[derive(Default)]
pub(crate) struct Report<'a> {
    list: &'a str,
    device: &'a str,
    /// The tests that pass, fail and are out of scope, by suite and pipeline.
    table: BTreeMap<(&'a str, &'a str), [usize; 3]>,
    passed: usize,
    surprises: usize,
    known: usize,
}

impl<'a> Report<'a> {
    pub(crate) fn new(list: &'a str, device: &'a str) -> Self {
        Self { list, device, ..Self::default() }
    }

    /// Counts a test, and prints a surprise at once, so that a run that is cut short still tells of it.
    pub(crate) fn add(&mut self, test: &'a Test, outcome: &Outcome) {
        let suite = test.name.split('/').next().unwrap_or_default();
        let [pass, fail, out] = self.table.entry((suite, &test.pipeline)).or_default();
        let (cell, total, surprise) = match (outcome, is_listed(self.list, test, self.device)) {
            (Outcome::OutOfScope, _) => return *out += 1,
            (Outcome::Passed, false) => (pass, &mut self.passed, None),
            (Outcome::Passed, true) => {
                (pass, &mut self.surprises, Some("it passes, but is listed as a known failure"))
            }
            (Outcome::Failed(why), false) => (fail, &mut self.surprises, Some(&**why)),
            (Outcome::Failed(_), true) => (fail, &mut self.known, None),
        };
        *cell += 1;
        *total += 1;
        if let Some(why) = surprise {
            let why: String =
                why.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
            println!("FAILED {} [{}]: {why}", test.name, test.pipeline);
        }
    }

    /// Prints the table, and returns whether tests passed and none was a surprise.
    pub(crate) fn finish(self) -> bool {
        println!("\n| suite, on the {} | pipeline | pass | fail | share | out of scope |", self.device);
        println!("| --- | --- | ---: | ---: | ---: | ---: |");
        for ((suite, pipeline), [pass, fail, out]) in self.table {
            let share = 100.0 * pass as f64 / (pass + fail).max(1) as f64;
            println!("| {suite} | {pipeline} | {pass} | {fail} | {share:.1}% | {out} |");
        }
        println!("\n{} passed, {} failed, {} skipped", self.passed, self.surprises, self.known);
        self.surprises == 0 && self.passed > 0
    }
}

#[cfg(test)]
mod tests {
    use nvvm_conformance::Plan;

    use super::*;

    fn test(name: &str) -> Test {
        Test { name: name.into(), pipeline: "debug".into(), plan: Plan::NotBuilt(String::new()) }
    }

    #[test]
    fn an_entry_holds_only_where_it_says() {
        let list = "coretests/a::b: why\nui/c.rs [debug sim]: why\nui/d.rs [release]: why";
        assert!(
            is_listed(list, &test("coretests/a::b"), "gpu") && !is_listed(list, &test("coretests/a"), "gpu")
        );
        assert!(is_listed(list, &test("ui/c.rs"), "sim") && !is_listed(list, &test("ui/c.rs"), "gpu"));
        assert!(!is_listed(list, &test("ui/d.rs"), "sim"));
    }

    #[test]
    fn a_run_succeeds_only_if_it_matches_the_list() {
        let (listed, other) = (test("ui/listed.rs"), test("ui/other.rs"));
        let succeeds = |results: &[(&Test, Outcome)]| {
            let mut report = Report::new("ui/listed.rs: why", "sim");
            results.iter().for_each(|(test, outcome)| report.add(test, outcome));
            report.finish()
        };
        let failed = || Outcome::Failed("why".into());
        assert!(succeeds(&[(&listed, failed()), (&other, Outcome::Passed)]));
        assert!(!succeeds(&[(&listed, Outcome::Passed), (&other, Outcome::Passed)]));
        assert!(!succeeds(&[(&other, failed()), (&other, Outcome::Passed)]));
        assert!(!succeeds(&[(&listed, failed()), (&other, Outcome::OutOfScope)]));
    }
}
