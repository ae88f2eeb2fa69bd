//! The control flow of a function that libnvvm wrote.

use std::collections::{HashMap, HashSet};

use ptx_syntax::{Instruction, Lexer, Statement, Token};

const LABEL: &str = "$L__BB";

/// The statements from one of libnvvm's labels to the next, or to a jump that is always taken.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub(super) label: Option<&'a str>,
    /// Whether the block before it may go on into it, without a jump.
    pub(super) is_run_into: bool,
    pub(super) instructions: Vec<Instruction<'a>>,
    pub(super) successors: Vec<usize>,
    /// Whether it starts with a `.pragma`.
    pub(super) is_marked: bool,
}

/// The functions of a module that never return.
pub(super) struct Endings<'a>(HashSet<&'a str>);

impl<'a> Endings<'a> {
    pub(super) fn of(ptx: &'a str) -> Self {
        let name =
            |item: ptx_syntax::Item<'a>| item.function().filter(|it| it.never_returns).map(|it| it.name);
        Self(ptx_syntax::items(ptx).filter_map(name).collect())
    }

    pub(super) fn has(&self, instruction: &Instruction<'_>) -> bool {
        let is_call = instruction.operation() == "call" && instruction.guard.is_none();
        is_call && matches!(instruction.operands.next, Token::Word(callee) if self.0.contains(callee))
    }
}

pub(super) fn blocks<'a>(body: Lexer<'a>, endings: &Endings<'_>) -> Vec<Block<'a>> {
    let (mut blocks, mut numbers, mut mentions) = (vec![Block::default()], HashMap::new(), Vec::new());
    // Whether a label of the user's stands behind the last instruction.
    let mut is_at_label = false;
    for statement in ptx_syntax::statements(body) {
        let number = blocks.len() - 1;
        let block = &mut blocks[number];
        match statement {
            // Any other label is part of a user's assembly, or of debug information.
            Statement::Label(name) if name.starts_with(LABEL) || name.starts_with("$L_brx") => {
                let leaves = |last: &Instruction<'_>| {
                    endings.has(last)
                        || (last.guard.is_none() && matches!(last.operation(), "bra" | "brx" | "ret"))
                };
                let goes_on =
                    std::mem::take(&mut is_at_label) || !block.instructions.last().is_some_and(leaves);
                block.successors.extend(goes_on.then_some(number + 1));
                let is_run_into = goes_on && (block.label.is_some() || !block.instructions.is_empty());
                numbers.insert(name, number + 1);
                blocks.push(Block { label: Some(name), is_run_into, ..Block::default() });
            }
            Statement::Directive(tokens) => match tokens.next {
                Token::Directive("pragma") => block.is_marked |= block.instructions.is_empty(),
                Token::Directive("branchtargets") => mentions.push((number, tokens)),
                _ => {}
            },
            Statement::Instruction(instruction) => {
                if matches!(instruction.operation(), "bra" | "brx") {
                    mentions.push((number, instruction.operands.clone()));
                }
                let is_own =
                    matches!(instruction.operands.next, Token::Word(label) if label.starts_with(LABEL));
                let jumps = instruction.guard.is_none() && instruction.operation() == "bra" && is_own;
                block.instructions.push(instruction);
                is_at_label = false;
                blocks.extend(jumps.then(Block::default));
            }
            Statement::Label(name) => is_at_label |= !name.starts_with("$L__"),
            Statement::Location(_) => {}
        }
    }
    for (number, tokens) in mentions {
        blocks[number].successors.extend(tokens.words().filter_map(|word| numbers.get(word)));
    }
    blocks
}

/// The blocks that lead to a jump back, from its target on.
pub(super) struct Loop {
    pub(super) header: usize,
    pub(super) latch: usize,
    inside: HashSet<usize>,
}

impl Loop {
    pub(super) fn instructions<'a, 'b>(
        &self,
        blocks: &'b [Block<'a>],
    ) -> impl Iterator<Item = &'b Instruction<'a>> {
        self.inside.iter().flat_map(|&number| &blocks[number].instructions)
    }
}

pub(super) fn loops(blocks: &[Block<'_>]) -> impl Iterator<Item = Loop> + use<> {
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (number, block) in blocks.iter().enumerate() {
        block.successors.iter().for_each(|&next| predecessors[next].push(number));
    }
    back_edges(blocks).into_iter().map(move |(latch, header)| {
        let (mut inside, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(number) = pending.pop() {
            if inside.insert(number) {
                pending.extend(&predecessors[number]);
            }
        }
        Loop { header, latch, inside }
    })
}

/// The edges that lead a depth-first search back into its own path.
fn back_edges(blocks: &[Block<'_>]) -> Vec<(usize, usize)> {
    let (mut seen, mut is_on_path) = (vec![false; blocks.len()], vec![false; blocks.len()]);
    let (mut path, mut edges) = (vec![(0, blocks[0].successors.iter())], Vec::new());
    while let Some((from, successors)) = path.last_mut() {
        (seen[*from], is_on_path[*from]) = (true, true);
        match successors.next() {
            Some(&to) if is_on_path[to] => edges.push((*from, to)),
            Some(&to) if !seen[to] => path.push((to, blocks[to].successors.iter())),
            Some(_) => {}
            None => {
                is_on_path[*from] = false;
                path.pop();
            }
        }
    }
    edges
}
