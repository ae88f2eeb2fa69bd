//! Writes a kernel's body from a tape of choices.
//!
//! A body is race-free Rust that reads the oracle's `Input`, folds what it sees into `sum`, and writes its thread's row
//! `out`. It may panic, wrap and never end. It never looks at what Rust leaves open: a NaN's bits, or which zero `min`
//! picks. `../prelude.rs.in` has what it may name.

mod bounds;
mod chains;
mod data;
mod expressions;
mod grids;
mod indices;
mod loops;
mod shortcuts;
mod statements;

use nvvm_fuzz_oracle::Shape;

use super::tape::Tape;

type Scalar = &'static str;

/// The statements in a kernel. The chance of another one falls as they near this.
const MOST_STATEMENTS: u32 = 14;
const DEEPEST: u32 = 3;
/// One seed in this many makes a kernel of `grids`.
const GRIDS: u64 = 4;

/// A generated kernel.
pub(super) struct Kernel {
    /// The seed of its inputs, and at first of its tape.
    pub(super) seed: u64,
    pub(super) shape: Shape,
    pub(super) body: String,
    pub(super) tape: Tape,
}

#[derive(Clone)]
struct Variable {
    /// An expression that reads it.
    name: String,
    ty: Scalar,
    is_mutable: bool,
    /// For a loop's counter, a variable of the same type with the value that it started from.
    start: Option<String>,
}

/// What the code at one place may do.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    /// The name, element type and length of each array.
    arrays: Vec<(String, Scalar, usize)>,
    /// The statements that leave a loop or its trip.
    exits: Vec<String>,
    /// Whether all threads of a block come here together, so that they may wait at a barrier.
    is_uniform: bool,
    /// Whether all threads have written `tile`, and none does now.
    has_tile: bool,
    /// Whether a loop holds `out`.
    is_out_borrowed: bool,
    depth: u32,
}

struct Writer {
    tape: Tape,
    scope: Scope,
    statements: u32,
    names: usize,
}

impl Kernel {
    pub(super) fn new(seed: u64, tape: Tape) -> Self {
        let mut writer = Writer { tape, scope: Scope::default(), statements: 0, names: 0 };
        let (shape, block, rest) = if seed % GRIDS == GRIDS - 1 {
            let sizes: &[_] = match writer.tape.chance(15) {
                true => &[(1, 64), (2, 32), (2, 40)],
                false => &[(1, 2), (2, 3), (3, 4), (1, 7), (2, 8), (4, 2)],
            };
            let (blocks, threads) = writer.tape.pick(sizes);
            (Shape { blocks, threads, has_barriers: false }, writer.grid_body(blocks, threads), String::new())
        } else {
            writer.any_body()
        };
        let body = format!(
            "let mut sum = 1u32;\n'kernel: {{\n{block}}}\n{rest}if let Some(last) = out.last_mut() {{ *last = sum }}\n"
        );
        Self { seed, shape, body: indented(&body), tape: writer.tape }
    }
}

impl Writer {
    /// A launch, the statements that may be left early, and those after them.
    fn any_body(&mut self) -> (Shape, String, String) {
        let kind = self.tape.weighted(&[16, 2, 2]);
        let (blocks, threads) =
            if kind == 0 { (1, 1) } else { self.tape.pick(&[(1, 2), (2, 3), (1, 7), (1, 32), (2, 33)]) };
        let shape = Shape { blocks, threads, has_barriers: kind == 2 };
        for name in ["n", "x", "y", "s"].into_iter().chain((kind > 0).then_some("rank")) {
            self.declare(name, "usize", false);
        }
        self.scope.is_uniform = shape.has_barriers;
        self.scope.exits.extend((!shape.has_barriers).then(|| "break 'kernel".to_owned()));
        let block = self.block(|_| {});
        let edges = if self.tape.chance(10) { self.edges() } else { String::new() };
        let chain = if self.tape.chance(40) { self.chain() } else { String::new() };
        let shortcut = if self.tape.chance(35) { self.shortcut() } else { String::new() };
        let bounded = if self.tape.chance(15) { self.bounded() } else { String::new() };
        (shape, block, edges + &chain + &shortcut + &bounded)
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: Scalar, is_mutable: bool) {
        self.scope.variables.push(Variable { name: name.to_owned(), ty, is_mutable, start: None });
    }

    /// Runs `write` as one span of the tape, which shrinking can remove or move.
    fn span(&mut self, kind: &'static str, write: impl FnOnce(&mut Self) -> String) -> String {
        let start = self.tape.choices.len();
        let text = write(self);
        self.tape.spans.push((kind, start..self.tape.choices.len()));
        text
    }

    /// Statements, in a scope that `enter` sets up. Half of their variables are observed at the end.
    fn block(&mut self, enter: impl FnOnce(&mut Self)) -> String {
        let outer = self.scope.clone();
        enter(self);
        self.scope.depth += 1;
        let (mut text, own) = (String::new(), self.scope.variables.len());
        loop {
            let room = MOST_STATEMENTS.saturating_sub(self.statements);
            let odds =
                if text.is_empty() { 99 } else { (room * 6).min(if outer.depth == 0 { 70 } else { 50 }) };
            let statement = self
                .span("statement", |it| if it.tape.chance(odds) { it.statement() } else { String::new() });
            if statement.is_empty() {
                self.tape.spans.pop();
                break;
            }
            text += &statement;
        }
        for variable in self.scope.variables.split_off(own) {
            if self.tape.chance(60) {
                text += &observe(&variable.name, variable.ty);
            }
        }
        self.scope = outer;
        text
    }

    /// A block that not all threads may enter, or not equally often.
    fn divergent_block(&mut self, enter: impl FnOnce(&mut Self)) -> String {
        self.block(|it| {
            it.scope.is_uniform = false;
            enter(it);
        })
    }
}

fn indented(code: &str) -> String {
    let mut depth = 1;
    let indent = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let text = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        text
    };
    code.lines().map(indent).collect()
}

/// A statement that makes `sum` depend on all of a value.
fn observe(value: &str, ty: Scalar) -> String {
    match ty {
        "f32" | "f64" => format!("sum = mix(sum, float({value} as f64));\n"),
        "u128" | "i128" => format!("sum = mix(sum, wide({value} as u128));\n"),
        _ => format!("sum = mix(sum, {value} as u64);\n"),
    }
}
