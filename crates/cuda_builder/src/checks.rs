//! Finding, in PTX with line info, the checks that are left inside loops.

use std::collections::{BTreeSet, HashMap};

/// A file's number, a line and a column, as `.loc` gives them.
type Place = [u32; 3];

#[derive(Default)]
struct Block<'a> {
    label: &'a str,
    /// The label that its last instruction may jump to.
    jump: Option<&'a str>,
    /// Whether it never runs into the next block.
    closed: bool,
    returns: bool,
    /// The file and line of its last instruction.
    place: Option<Place>,
}

#[derive(Default)]
struct Function<'a> {
    blocks: Vec<Block<'a>>,
    /// Every word in it that may name another function.
    mentions: BTreeSet<&'a str>,
    /// How many braces are open inside it. Those of `asm!` may stand in the first column.
    depth: usize,
}

/// A module's control flow.
pub(crate) struct Module<'a> {
    files: HashMap<u32, &'a str>,
    functions: HashMap<&'a str, Function<'a>>,
}

impl<'a> Module<'a> {
    pub(crate) fn parse(ptx: &'a str) -> Self {
        let file = |line: &'a str| {
            let (number, name) = line.trim().strip_prefix(".file")?.split_once('"')?;
            Some((number.trim().parse().ok()?, name.split('"').next()?))
        };
        let mut module = Self { files: ptx.lines().filter_map(file).collect(), functions: HashMap::new() };
        let (mut name, mut function, mut place, mut callers) =
            ("", None::<Function<'a>>, None, HashMap::new());
        for line in ptx.lines().map(str::trim_end) {
            let Some(open) = &mut function else {
                if line.contains(".entry ") || line.contains(".func ") {
                    name = line.trim_end_matches(['(', ')']).rsplit(' ').next().unwrap_or_default();
                } else if line == "{" {
                    function = Some(Function { blocks: vec![Block::default()], ..Function::default() });
                }
                continue;
            };
            if line == "}" && open.depth == 0 {
                module.functions.extend(function.take().map(|function| (name, function)));
            } else if let Some(location) =
                line.trim().strip_prefix(".loc").filter(|rest| !rest.starts_with("al"))
            {
                place = module.users_place(location, &mut callers).or(place);
            } else {
                open.add(line.split("//").next().unwrap_or(line).trim(), place);
            }
        }
        module
    }

    /// The innermost place of a `.loc` that is not in one of Rust's own libraries.
    fn users_place(&self, location: &str, callers: &mut HashMap<Place, Place>) -> Option<Place> {
        let numbers = |text: &str| -> Option<Place> {
            let mut numbers = text.split([' ', '\t', ',']).filter_map(|word| word.parse().ok());
            Some([numbers.next()?, numbers.next()?, numbers.next()?])
        };
        let own = numbers(location).filter(|place| place[1] != 0)?;
        let caller = location.split_once("inlined_at").and_then(|(_, caller)| numbers(caller));
        let is_library = self
            .files
            .get(&own[0])
            .is_some_and(|file| file.starts_with("/rustc/") || file.contains("/cuda_std"));
        let place =
            caller.filter(|_| is_library).map_or(own, |caller| *callers.get(&caller).unwrap_or(&caller));
        callers.insert(own, place);
        Some(place)
    }

    /// The `file:line` of each branch in a loop that can lead only to a panic, in `kernel` and all that it calls.
    pub(crate) fn checks_in_loops(&self, kernel: &'a str) -> Vec<String> {
        let (mut seen, mut queue, mut places) = (BTreeSet::from([kernel]), vec![kernel], BTreeSet::new());
        while let Some(name) = queue.pop() {
            let Some(function) = self.functions.get(name) else { continue };
            queue.extend(function.mentions.iter().filter(|name| seen.insert(name)));
            places.extend(
                function.checks_in_loops().filter_map(|[file, line, _]| Some((self.files.get(&file)?, line))),
            );
        }
        places.into_iter().map(|(file, line)| format!("{file}:{line}")).collect()
    }
}

impl<'a> Function<'a> {
    fn add(&mut self, line: &'a str, place: Option<Place>) {
        self.depth = (self.depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        if let Some(label) = line.strip_suffix(':') {
            return self.blocks.push(Block { label, ..Block::default() });
        }
        let mut words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
        let always = !line.starts_with('@');
        let operation = words.nth(usize::from(!always)).unwrap_or_default();
        let block = self.blocks.last_mut().expect("a function starts with a block");
        match operation {
            "bra" | "bra.uni" => block.jump = words.next(),
            "ret" => block.returns = true,
            "trap" | "exit" => {}
            _ => {
                return self
                    .mentions
                    .extend(line.strip_suffix(',').filter(|word| !word.contains([' ', '\t'])));
            }
        }
        (block.closed, block.place) = (always, place);
        self.blocks.push(Block::default());
    }

    fn checks_in_loops(&self) -> impl Iterator<Item = Place> {
        let labels: HashMap<&str, usize> =
            self.blocks.iter().enumerate().map(|(i, block)| (block.label, i)).collect();
        let successors = |(i, block): (usize, &Block<'_>)| {
            let next = (!block.closed && i + 1 < self.blocks.len()).then_some(i + 1);
            next.into_iter().chain(block.jump.and_then(|label| labels.get(label).copied())).collect()
        };
        let successors: Vec<Vec<usize>> = self.blocks.iter().enumerate().map(successors).collect();
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|to| predecessors[*to].push(from));
        }
        let returns =
            reach(&predecessors, (0..self.blocks.len()).filter(|i| self.blocks[*i].returns).collect());
        let is_check = move |i: &usize| {
            returns[*i]
                && successors[*i].iter().any(|next| !returns[*next])
                && reach(&successors, successors[*i].clone())[*i]
        };
        (0..self.blocks.len()).filter(is_check).filter_map(|i| self.blocks[i].place)
    }
}

/// Which blocks the `edges` lead to from those in `queue`, these included.
fn reach(edges: &[Vec<usize>], mut queue: Vec<usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    while let Some(block) = queue.pop() {
        if !std::mem::replace(&mut reached[block], true) {
            queue.extend(&edges[block]);
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_check_inside_a_loop_is_named_and_by_the_users_line() {
        let ptx = "\
.visible .entry k(
)
{
	.loc	1 3 1
	@%p1 bra 	$L__panic;
	{
.reg .b32 of_asm;
}
$L__loop:
	.loc	1 7 9
	.loc	2 272 5, function_name $L__info_string0, inlined_at 1 7 9
	@%p2 bra 	$L__panic;
	.loc	1 6 1
	@%p3 bra 	$L__loop;
	ret;
$L__panic:
	trap;
}
	.file	1 \"src/lib.rs\"
	.file	2 \"/rustc/0/library/core/src/slice/index.rs\"
";
        assert_eq!(Module::parse(ptx).checks_in_loops("k"), ["src/lib.rs:7"]);
    }
}
