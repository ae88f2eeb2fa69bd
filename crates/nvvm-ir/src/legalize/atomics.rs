//! Atomics and fences as inline PTX. libnvvm drops their orderings and scopes, or refuses them.
//!
//! Each distinct operation becomes a small function that libnvvm inlines, since some need branches.

use rustc_hash::FxHashMap;

use crate::analysis::{Origin, origin};
use crate::llvm::{Builder, IntCmp, Module, Opcode, Ordering, RmwOp, Type, Value};
use crate::{Config, intrinsics, space};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Load,
    Store,
    Modify(RmwOp),
    CompareSwap,
}

/// An operation on `(pointer, operands..)` that gives the old value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Atomic {
    kind: Kind,
    ty: Type,
    ordering: Ordering,
    scope: &'static str,
    origin: Origin,
}

pub(crate) fn rewrite(module: &Module, config: &Config) {
    decide_stack_tests(module);
    let mut helpers = FxHashMap::default();
    let atomics: Vec<_> =
        module.definitions().into_iter().flat_map(Value::instructions).filter(|it| it.is_atomic()).collect();
    for instruction in atomics {
        let b = Builder::before(instruction);
        let scopes = [("block", "cta"), ("device", "gpu"), ("singlethread", "cta")];
        let scope = scopes.iter().find(|(name, _)| instruction.has_sync_scope(name)).map_or("sys", |it| it.1);
        let mut operands: Vec<_> = instruction.operands().collect();
        let mut ordering = instruction.ordering();
        let kind = match instruction.opcode() {
            Some(Opcode::Load) => Kind::Load,
            Some(Opcode::Store) => {
                operands.swap(0, 1);
                Kind::Store
            }
            Some(Opcode::CmpXchg) => {
                ordering = stronger(ordering, instruction.failure_ordering());
                Kind::CompareSwap
            }
            Some(Opcode::AtomicRmw) => match instruction.rmw_op() {
                Some(op) => Kind::Modify(op),
                None => continue,
            },
            _ => {
                let only_compiler = instruction.has_sync_scope("singlethread");
                let text = if only_compiler { String::new() } else { fence(config, ordering, scope) };
                instruction.replace_with(b.asm(Type::void(), &text, "~{memory}", true, &[]));
                continue;
            }
        };
        let original = operands.get(1).unwrap_or(&instruction).ty();
        let ty = if kind == Kind::Modify(RmwOp::FAdd) { original } else { Type::int(original.bits()) };
        if !matches!((ty.bits(), ty.is_int()), (32 | 64, _) | (8 | 16, true)) {
            continue;
        }
        let origin = origin(operands[0]);
        if origin == Origin::Constant {
            // Nothing changes it during a launch. `validate` reports a write.
            if kind == Kind::Load {
                instruction.replace_with(b.load(original, operands[0], ty.bits() / 8));
            }
            continue;
        }
        let atomic = Atomic { kind, ty, ordering, scope, origin };
        let helper = *helpers.entry(atomic).or_insert_with(|| atomic.define(module, config));
        let mut args = vec![b.reinterpret(operands[0], Type::ptr())];
        args.extend(operands[1..].iter().map(|&operand| b.reinterpret(operand, ty)));
        let old = b.call(helper, &args);
        instruction.replace_with(match kind {
            Kind::Store => old,
            Kind::CompareSwap => {
                b.pack(instruction.ty(), &[b.reinterpret(old, original), b.icmp(IntCmp::Eq, old, args[1])])
            }
            _ => b.reinterpret(old, original),
        });
    }
}

/// `cuda_std`'s atomics ask whether they lie on the stack. That costs nothing where the answer is known.
fn decide_stack_tests(module: &Module) {
    let Some(test) = module.function("nvvm.isspacep.local") else { return };
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    for call in instructions.filter(|it| it.is(Opcode::Call) && it.callee() == test).collect::<Vec<_>>() {
        match origin(call.operand(0)) {
            Origin::Unknown => {}
            known => call.replace_with(Value::bool(known == Origin::Local)),
        }
    }
}

fn stronger(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (_, Ordering::SeqCst) => Ordering::SeqCst,
        (Ordering::Relaxed, Ordering::Acquire) => Ordering::Acquire,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success,
    }
}

fn fence(config: &Config, ordering: Ordering, scope: &str) -> String {
    match ordering {
        _ if !config.at_least(70) => format!("membar.{};", if scope == "gpu" { "gl" } else { scope }),
        Ordering::SeqCst => format!("fence.sc.{scope};"),
        _ => format!("fence.acq_rel.{scope};"),
    }
}

impl Atomic {
    fn define(self, module: &Module, config: &Config) -> Value {
        let (result, operands) = match self.kind {
            Kind::Load => (self.ty, 0),
            Kind::Store => (Type::void(), 1),
            Kind::Modify(_) => (self.ty, 1),
            Kind::CompareSwap => (self.ty, 2),
        };
        let params = [vec![Type::ptr()], vec![self.ty; operands]].concat();
        let function = module.add_function("rust$atomic", Type::function(result, &params));
        function.add_flags(&["alwaysinline", "nounwind", "willreturn"]).set_external(false);
        let (b, params) = (Builder::at_end(function.append_block()), function.params());
        let (pointer, operands) = (params[0], &params[1..]);
        if self.origin == Origin::Unknown {
            // PTX has no atomics on a thread's own stack, and needs none.
            let (local, other) = (function.append_block(), function.append_block());
            b.cond_br(intrinsics::call(module, &b, "isspacep.local", &[pointer]), local, other);
            b.move_to_end(local);
            b.ret(Some(self.plain(&b, pointer, operands)));
            b.move_to_end(other);
        }
        let needs_loop = match self.kind {
            Kind::Load | Kind::Store => false,
            kind => kind == Kind::Modify(RmwOp::Nand) || self.ty.bits() < 32,
        };
        b.ret(Some(match self.origin {
            Origin::Local => self.plain(&b, pointer, operands),
            _ if needs_loop => self.in_loop(&b, config, pointer, operands),
            _ => self.native(&b, config, pointer, operands),
        }));
        function
    }

    fn plain(self, b: &Builder, pointer: Value, operands: &[Value]) -> Value {
        let align = self.ty.bits() / 8;
        if self.kind == Kind::Store {
            return b.store(operands[0], pointer, align);
        }
        let old = b.load(self.ty, pointer, align);
        if self.kind != Kind::Load {
            b.store(self.updated(b, old, operands), pointer, align);
        }
        old
    }

    fn updated(self, b: &Builder, old: Value, operands: &[Value]) -> Value {
        let x = operands[0];
        let keep_if = |predicate| b.select(b.icmp(predicate, old, x), old, x);
        match self.kind {
            Kind::CompareSwap => b.select(b.icmp(IntCmp::Eq, old, x), operands[1], old),
            Kind::Load | Kind::Store | Kind::Modify(RmwOp::Xchg) => x,
            Kind::Modify(RmwOp::Add) => b.add(old, x),
            Kind::Modify(RmwOp::FAdd) => b.binary(Opcode::FAdd, old, x),
            Kind::Modify(RmwOp::Sub) => b.sub(old, x),
            Kind::Modify(RmwOp::And) => b.and(old, x),
            Kind::Modify(RmwOp::Nand) => b.not(b.and(old, x)),
            Kind::Modify(RmwOp::Or) => b.or(old, x),
            Kind::Modify(RmwOp::Xor) => b.xor(old, x),
            Kind::Modify(RmwOp::Max) => keep_if(IntCmp::Sgt),
            Kind::Modify(RmwOp::Min) => keep_if(IntCmp::Slt),
            Kind::Modify(RmwOp::UMax) => keep_if(IntCmp::Ugt),
            Kind::Modify(RmwOp::UMin) => keep_if(IntCmp::Ult),
        }
    }

    /// Retries a compare-and-swap of the aligned word that holds the value: a GPU has none of a byte. The word's
    /// other bytes keep their values, and are mapped even where they lie past the end of an object.
    fn in_loop(self, b: &Builder, config: &Config, pointer: Value, operands: &[Value]) -> Value {
        let word = Type::int(self.ty.bits().max(32));
        let within = b.and(b.reinterpret(pointer, Type::int(64)), Value::u64(3));
        let (address, shift) =
            (b.offset(pointer, b.neg(within)), b.resize(b.mul(within, Value::u64(8)), word, false));
        let place = |value| b.shl(b.resize(value, word, false), shift);
        let on_word = |kind, ordering| Self { kind, ty: word, ordering, ..self };
        let first = on_word(Kind::Load, Ordering::Relaxed).native(b, config, address, &[]);
        let (start, retry) = (b.block(), b.block().append_next());
        let done = retry.append_next();
        b.br(retry);
        b.move_to_end(retry);
        let expected = b.phi(word, &[(first, start)]);
        let old = b.resize(b.lshr(expected, shift), self.ty, false);
        let new =
            b.or(b.and(expected, b.not(place(self.ty.all_ones()))), place(self.updated(b, old, operands)));
        let found = on_word(Kind::CompareSwap, self.ordering).native(b, config, address, &[expected, new]);
        expected.add_incoming(found, retry);
        b.cond_br(b.icmp(IntCmp::Eq, found, expected), done, retry);
        b.move_to_end(done);
        old
    }

    fn native(self, b: &Builder, config: &Config, pointer: Value, operands: &[Value]) -> Value {
        let (state_space, pointer) = match self.origin {
            Origin::Shared => (".shared", b.reinterpret(pointer, Type::ptr_in(space::SHARED))),
            Origin::Global => (".global", b.reinterpret(pointer, Type::ptr_in(space::GLOBAL))),
            _ => ("", pointer),
        };
        let (before, semantics, after) = self.semantics(config);
        let bits = self.ty.bits();
        let instruction = match self.kind {
            Kind::Load => format!("ld{semantics}{state_space}.u{bits} $0, [$1];"),
            Kind::Store => format!("st{semantics}{state_space}.u{bits} [$0], $1;"),
            Kind::CompareSwap => format!("atom{semantics}{state_space}.cas.b{bits} $0, [$1], $2, $3;"),
            Kind::Modify(op) => {
                let operation = match op {
                    RmwOp::Xchg => "exch.b",
                    RmwOp::Add | RmwOp::Sub => "add.u",
                    RmwOp::FAdd => "add.f",
                    RmwOp::And | RmwOp::Nand => "and.b",
                    RmwOp::Or => "or.b",
                    RmwOp::Xor => "xor.b",
                    RmwOp::Max => "max.s",
                    RmwOp::Min => "min.s",
                    RmwOp::UMax => "max.u",
                    RmwOp::UMin => "min.u",
                };
                format!("atom{semantics}{state_space}.{operation}{bits} $0, [$1], $2;")
            }
        };
        let (register, class) = match (self.ty.is_int(), bits) {
            (true, 8 | 16) => (Type::int(16), "h,"),
            (true, 32) => (self.ty, "r,"),
            (true, _) => (self.ty, "l,"),
            (false, 32) => (self.ty, "f,"),
            (false, _) => (self.ty, "d,"),
        };
        let fit = |value: Value, to: Type| if value.ty() == to { value } else { b.resize(value, to, false) };
        let negates = self.kind == Kind::Modify(RmwOp::Sub);
        let (mut args, address) = (vec![pointer], space::address_class(pointer));
        args.extend(
            operands.iter().map(|&operand| fit(if negates { b.neg(operand) } else { operand }, register)),
        );
        let (text, inputs) = (format!("{before}{instruction}{after}"), class.repeat(operands.len()));
        if self.kind == Kind::Store {
            b.asm(Type::void(), &text, &format!("{address},{inputs}~{{memory}}"), true, &args)
        } else {
            fit(
                b.asm(register, &text, &format!("={class}{address},{inputs}~{{memory}}"), true, &args),
                self.ty,
            )
        }
    }

    /// The fence before the instruction, its qualifiers, and the fence after it.
    fn semantics(self, config: &Config) -> (String, String, String) {
        let name = match (self.ordering, self.kind) {
            (Ordering::Acquire, _) | (Ordering::SeqCst, Kind::Load) => "acquire",
            (Ordering::Release, _) | (Ordering::SeqCst, Kind::Store) => "release",
            (Ordering::AcqRel | Ordering::SeqCst, _) => "acq_rel",
            _ => "relaxed",
        };
        let fence_if =
            |needed: bool| if needed { fence(config, self.ordering, self.scope) } else { String::new() };
        if config.at_least(70) {
            // A relaxed access orders nothing else, and only its own cluster can reach shared memory.
            let narrow = self.origin == Origin::Shared && name == "relaxed" && self.scope != "cta";
            let scope = if narrow { if config.at_least(90) { "cluster" } else { "cta" } } else { self.scope };
            return (fence_if(self.ordering == Ordering::SeqCst), format!(".{name}.{scope}"), String::new());
        }
        let qualifier = match self.kind {
            Kind::Load | Kind::Store => ".volatile".to_owned(),
            _ if config.at_least(60) => format!(".{}", self.scope),
            _ => String::new(),
        };
        (fence_if(name != "relaxed"), qualifier, fence_if(name != "relaxed"))
    }
}
