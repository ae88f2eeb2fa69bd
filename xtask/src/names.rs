//! The checks that cuda_std's items can be found: by their CUDA C++ names in rustdoc, and by their own in the source.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Result, files, read, root};

/// The names in `docs/cuda-cpp.md` whose counterparts are in the language, `core`, `alloc` or `cuda_launch`.
const NOT_IN_CUDA_STD: &[&str] = &[
    "const T *__restrict__",
    "T *",
    "assert",
    "new",
    "__device__",
    "cuda::std::atomic",
    "cuTensorMapEncodeTiled",
    "cudaMemcpyToSymbol",
];

/// The modules with a function for each operation, type, ordering and scope. Their pages give the pattern.
const PATTERNED: &[&str] =
    &["mid::atomic_", "intrinsics::atomic_", "intrinsics::fence_", "intrinsics::membar_"];

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
}

/// What rustdoc's search finds an item by: its name, and then its aliases.
fn search_terms(item: &Value) -> Option<Vec<&str>> {
    let attributes = item["attrs"].as_array()?.iter().filter_map(|attribute| attribute["other"].as_str());
    let aliases =
        attributes.filter(|text| text.starts_with("#[doc(alias")).flat_map(|text| between(text, '"'));
    Some([item["name"].as_str()?].into_iter().chain(aliases).collect())
}

fn between(text: &str, quote: char) -> impl Iterator<Item = &str> {
    text.split(quote).skip(1).step_by(2)
}

/// Each C++ name in the manual's tables must find an item that its row names. `crates` is rustdoc's JSON.
pub(crate) fn check_aliases(crates: &[&Value]) -> Result<()> {
    let items = crates.iter().filter_map(|docs| docs["index"].as_object()).flat_map(|index| index.values());
    let items: Vec<_> = items.filter(|item| item["crate_id"] == 0).filter_map(search_terms).collect();
    let manual = read(&root().join("docs/cuda-cpp.md"))?;
    let (mut found, mut missing) = (0, Vec::new());
    for (cpp, rust) in manual.lines().filter_map(|line| line.strip_prefix("| ")?.split_once(" | ")) {
        let terms: Vec<_> = items.iter().filter(|terms| has_word(rust, terms[0])).flatten().collect();
        for name in between(cpp, '`').filter(|name| !NOT_IN_CUDA_STD.contains(name)) {
            if terms.iter().any(|term| has_word(name, term)) {
                found += 1;
            } else {
                missing.push(name);
            }
        }
    }
    if found == 0 || !missing.is_empty() {
        let missing = missing.join("`, `");
        return Err(format!(
            "no item that its row in docs/cuda-cpp.md names has the `doc(alias)` `{missing}`"
        )
        .into());
    }
    println!("rustdoc finds all {found} C++ names of docs/cuda-cpp.md");
    Ok(())
}

/// No macro may paste a public function's name together. Each is given as `OWNER::NAME`.
pub(crate) fn check_spelt_out(functions: &BTreeSet<String>) -> Result<()> {
    let sources = files(&root().join("crates/cuda_std/src"), &["rs"]);
    let source = sources.iter().map(|file| read(file)).collect::<Result<String>>()?;
    let words: BTreeSet<_> = source.split(|letter| !is_in_word(letter)).collect();
    let is_hidden = |path: &&str| {
        !PATTERNED.iter().any(|prefix| path.starts_with(prefix))
            && path.split("::").any(|name| !words.contains(name))
    };
    let hidden: Vec<_> = functions.iter().map(String::as_str).filter(is_hidden).collect();
    if !hidden.is_empty() {
        return Err(format!("a search of cuda_std's source does not find {}", hidden.join(", ")).into());
    }
    Ok(())
}
