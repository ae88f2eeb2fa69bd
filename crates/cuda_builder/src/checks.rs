//! Finding, in PTX with line info, the checks that are left inside loops.

use std::collections::{BTreeSet, HashMap};

use ptx_syntax::{Instruction, ItemKind, Location, Position, Statement};

#[derive(Default)]
struct Block<'a> {
    label: &'a str,
    /// The label that its last instruction may jump to.
    jump: Option<&'a str>,
    /// Whether it never runs into the next block.
    closed: bool,
    returns: bool,
    /// The file and line of its last instruction.
    place: Option<Position>,
}

struct Function<'a> {
    blocks: Vec<Block<'a>>,
    /// Every word in its calls, among which are the callees.
    mentions: BTreeSet<&'a str>,
}

/// A module's control flow.
pub(crate) struct Module<'a> {
    files: HashMap<u32, String>,
    functions: HashMap<&'a str, Function<'a>>,
}

impl<'a> Module<'a> {
    pub(crate) fn parse(ptx: &'a str) -> Self {
        let (mut module, mut bodies) =
            (Self { files: HashMap::new(), functions: HashMap::new() }, Vec::new());
        for item in ptx_syntax::items(ptx) {
            match item.kind {
                ItemKind::File(file) => drop(module.files.insert(file.number, file.path)),
                ItemKind::Function(function) => {
                    bodies.extend(function.body.map(|body| (function.name, body)))
                }
                _ => {}
            }
        }
        let (mut place, mut callers) = (None, HashMap::new());
        for (name, body) in bodies {
            let mut function = Function { blocks: vec![Block::default()], mentions: BTreeSet::new() };
            for statement in ptx_syntax::statements(body) {
                match statement {
                    Statement::Location(location) => {
                        place = module.users_place(location, &mut callers).or(place)
                    }
                    Statement::Label(label) => function.blocks.push(Block { label, ..Block::default() }),
                    Statement::Instruction(instruction) => function.add(instruction, place),
                    Statement::Directive(_) => {}
                }
            }
            module.functions.insert(name, function);
        }
        module
    }

    /// The innermost place of a `.loc` that is not in one of Rust's own libraries.
    fn users_place(&self, location: Location, callers: &mut HashMap<Position, Position>) -> Option<Position> {
        let (own, caller) = (Some(location.position).filter(|place| place[1] != 0)?, location.inlined_at);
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
    fn add(&mut self, instruction: Instruction<'a>, place: Option<Position>) {
        let block = self.blocks.last_mut().expect("a function starts with a block");
        match instruction.operation() {
            "bra" => block.jump = instruction.operands.words().next(),
            "ret" => block.returns = true,
            "trap" | "exit" => {}
            "call" => return self.mentions.extend(instruction.operands.words()),
            _ => return,
        }
        (block.closed, block.place) = (instruction.guard.is_none(), place);
        self.blocks.push(Block::default());
    }

    fn checks_in_loops(&self) -> impl Iterator<Item = Position> {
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
