//! Finds what is left that libnvvm would reject, crash on or compile wrongly, and reports all of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Origin, origin, reachable};
use crate::legalize::base_name;
use crate::llvm::{Module, Opcode, Type, TypeKind, Value, ValueKind};
use crate::{Config, Problem, intrinsics, is_ptx_name, space};

/// The LLVM intrinsics that are printed. libnvvm turns any that it does not know into invalid PTX.
const ALLOWED: &str = "memcpy memmove memset trap sideeffect ctpop ctlz cttz bswap bitreverse \
    sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow \
    umul.with.overflow sqrt fma fabs floor ceil trunc rint minnum maxnum";

pub(crate) const CONSTANT_MEMORY: u64 = 64 * 1024;
const STATIC_SHARED_MEMORY: u64 = 48 * 1024;
/// Far more than any GPU grants a thread. libnvvm lets the size of a frame wrap at 4 GiB.
const FRAME: u64 = 32 << 20;

/// Checks a legalised module. It can be printed if nothing is found.
pub(crate) fn validate(module: &Module, config: &Config) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut report = |place: Value, messages: Vec<String>| {
        let mut seen = FxHashSet::default();
        let distinct = messages.into_iter().filter(|message| seen.insert(message.clone()));
        problems.extend(distinct.map(|message| Problem { symbol: place.name(), message, notes: Vec::new() }));
    };
    for function in module.definitions() {
        let mut messages: Vec<_> =
            function.instructions().filter_map(|it| check_instruction(it).err()).collect();
        messages.extend(check_name(module, function).and(check_signature(function.value_type())).err());
        messages.extend(check_frame(module, function).err());
        if function.is_kernel() {
            messages.extend(check_kernel(module, config, function).err());
        }
        report(function, messages);
    }
    let mut acyclic = FxHashMap::default();
    for global in module.globals() {
        report(
            global,
            check_name(module, global).and(check_global(global, &mut acyclic)).err().into_iter().collect(),
        );
    }
    let constants: Vec<_> =
        module.globals().into_iter().filter(|it| it.ty().address_space() == space::CONSTANT).collect();
    if let Err(message) = check_total(module, &constants, "constant", CONSTANT_MEMORY) {
        report(constants[0], vec![message]);
    }
    problems
}

fn require(condition: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(message()) }
}

fn check_name(module: &Module, symbol: Value) -> Result<(), String> {
    if !symbol.is_external() {
        return Ok(());
    }
    let name = symbol.name();
    require(is_ptx_name(&name), || {
        format!("PTX cannot spell the exported name `{name}`: use ASCII letters, digits and `_`")
    })?;
    // Inside a function, libnvvm's own declaration would hide the exported one.
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_hidden = stem != name
        && (["param", "retval", "func_retval", "prototype_", "__local_depot"].contains(&stem)
            || stem.strip_suffix("_param_").is_some_and(|owner| module.function(owner).is_some()));
    require(!is_hidden, || {
        format!("libnvvm uses the exported name `{name}` for its own ends: choose another")
    })
}

fn check_frame(module: &Module, function: Value) -> Result<(), String> {
    let slots = function.instructions().filter(|it| it.is(Opcode::Alloca));
    let bytes = slots.map(|slot| module.size_of(slot.allocated_type())).fold(0, u64::saturating_add);
    require(bytes <= FRAME, || {
        format!("this function's variables take {bytes} bytes of stack, but the limit is {FRAME}")
    })
}

fn check_type(ty: Type) -> Result<(), String> {
    match ty.kind() {
        TypeKind::Array | TypeKind::Vector => check_type(ty.element()),
        TypeKind::Struct => (0..ty.count()).try_for_each(|index| check_type(ty.member(index))),
        TypeKind::BFloat | TypeKind::Fp128 | TypeKind::ScalableVector | TypeKind::Other => {
            Err(format!("libnvvm cannot compile the type `{ty:?}`"))
        }
        _ => Ok(()),
    }
}

fn check_signature(signature: Type) -> Result<(), String> {
    fn can_pass(ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Int => matches!(ty.bits(), 1 | 8 | 16 | 32 | 64 | 128),
            // libnvvm drops the store of such an argument.
            TypeKind::Half => false,
            TypeKind::Vector => {
                ty.element().bits() >= 8 && ty.element().bits() <= 64 && can_pass(ty.element())
            }
            TypeKind::Array => ty.count() > 0 && can_pass(ty.element()),
            TypeKind::Struct => ty.count() > 0 && (0..ty.count()).all(|index| can_pass(ty.member(index))),
            _ => true,
        }
    }
    require(!signature.is_variadic(), || "libnvvm cannot compile a variadic function".to_owned())?;
    signature.params().into_iter().chain([signature.result()]).try_for_each(|ty| {
        check_type(ty)?;
        require(can_pass(ty), || format!("libnvvm cannot pass or return the type `{ty:?}`"))
    })
}

fn check_instruction(instruction: Value) -> Result<(), String> {
    let opcode = instruction.opcode().unwrap_or(Opcode::Other);
    let unsupported = || format!("libnvvm cannot compile `{instruction:?}`");
    let written = match opcode {
        Opcode::Store => Some(instruction.operand(1)),
        Opcode::AtomicRmw | Opcode::CmpXchg => Some(instruction.operand(0)),
        _ => None,
    };
    require(written.is_none_or(|pointer| origin(pointer) != Origin::Constant), || {
        "this writes to constant memory, which only the host can do".to_owned()
    })?;
    check_type(instruction.ty())?;
    let mut widest = instruction.ty().bits();
    for operand in instruction.operands().filter(|operand| operand.kind() != ValueKind::Block) {
        require(operand.kind() != ValueKind::Other, unsupported)?;
        check_type(operand.ty())?;
        widest = widest.max(operand.ty().bits());
    }
    let converts = matches!(opcode, Opcode::UiToFp | Opcode::SiToFp | Opcode::FpToUi | Opcode::FpToSi);
    require(widest <= 128 || !(converts || opcode.is_division()), unsupported)?;
    require(
        !matches!(opcode, Opcode::Other | Opcode::FRem)
            && !instruction.is_atomic()
            && !instruction.is_cell_access(),
        unsupported,
    )?;
    // libnvvm reads a byte for each lane of a vector of bits.
    let is_bit_vector = |ty: Type| ty.kind() == TypeKind::Vector && ty.element() == Type::bool();
    require(opcode != Opcode::Load || !is_bit_vector(instruction.ty()), unsupported)?;
    if opcode != Opcode::Call {
        return Ok(());
    }
    let callee = instruction.callee();
    if callee.kind() == ValueKind::Asm {
        return check_constraints(instruction);
    }
    let name = callee.name();
    match name.strip_prefix("llvm.") {
        Some(intrinsic) if intrinsic.starts_with("nvvm.") && intrinsics::find(&intrinsic[5..]).is_some() => {
            Err(format!("`{name}` is declared with the wrong signature"))
        }
        Some(intrinsic) => require(ALLOWED.split(' ').any(|allowed| allowed == base_name(intrinsic)), || {
            format!("not every libnvvm has the intrinsic `{name}`")
        }),
        None => check_signature(instruction.call_type()),
    }
}

/// libnvvm truncates an operand that is too wide for its constraint, and reports success for an unknown one.
fn check_constraints(call: Value) -> Result<(), String> {
    let result = call.ty();
    let mut types: Vec<_> = match result.kind() {
        TypeKind::Void => Vec::new(),
        TypeKind::Struct => (0..result.count()).map(|index| (result.member(index), false)).collect(),
        _ => vec![(result, false)],
    };
    types.extend(call.args().iter().map(|arg| (arg.ty(), arg.is_constant())));
    let constraints = call.callee().asm_constraints();
    let operands = constraints.split_terminator(',').filter(|constraint| !constraint.starts_with('~'));
    operands.zip(types).try_for_each(|(constraint, (ty, is_constant))| {
        let bits = if ty.is_ptr() && ty.address_space() == space::SHARED { 32 } else { ty.bits() };
        let fits = match constraint.trim_start_matches(['=', '&']) {
            "b" => ty.bits() == 1,
            "c" | "h" => (1..=16).contains(&bits),
            "r" | "f" => (1..=32).contains(&bits),
            "l" | "d" => (1..=64).contains(&bits),
            "n" => is_constant,
            tied => tied.parse::<u32>().is_ok(),
        };
        require(fits, || format!("the asm constraint `{constraint}` does not take a `{ty:?}`"))
    })
}

fn check_kernel(module: &Module, config: &Config, kernel: Value) -> Result<(), String> {
    let has = |prefix: &str| {
        crate::ANNOTATIONS.iter().any(|name| name.starts_with(prefix) && kernel.string_attr(name).is_some())
    };
    require(!(has("maxntid") && has("reqntid")), || {
        "a kernel cannot have both a maximum and an exact block size".to_owned()
    })?;
    require(!has("cluster") || config.at_least(90), || {
        format!("clusters need sm_90 or later, but the target is {}", config.arch.sm_name())
    })?;
    let shared: Vec<_> =
        reachable([kernel]).into_iter().filter(|it| it.ty().address_space() == space::SHARED).collect();
    check_total(module, &shared, "static shared", STATIC_SHARED_MEMORY)
}

fn check_total(module: &Module, globals: &[Value], what: &str, limit: u64) -> Result<(), String> {
    let size = |global: &Value| module.size_of(global.value_type());
    let total =
        globals.iter().fold(0u64, |used, it| used.next_multiple_of(it.align().max(1).into()) + size(it));
    require(total <= limit, || {
        let list: Vec<_> = globals
            .iter()
            .map(|it| format!("`{}` ({} bytes)", it.name().replace('$', "::"), size(it)))
            .collect();
        format!("{total} bytes of {what} memory are used, but the limit is {limit}: {}", list.join(", "))
    })
}

/// `finished` holds `false` for the variables on the current path through initialisers.
fn check_global(global: Value, finished: &mut FxHashMap<Value, bool>) -> Result<(), String> {
    if let Some(&done) = finished.get(&global) {
        return require(done, || "static initializer forms a cycle, which PTX cannot express".to_owned());
    }
    finished.insert(global, false);
    let result = global.initializer().map_or(Ok(()), |value| check_initializer(value, finished));
    finished.insert(global, true);
    result?;
    require(!global.is_thread_local(), || "a GPU has no thread-local variables".to_owned())?;
    let initialized = global.initializer().is_some_and(|value| value.kind() != ValueKind::Undef);
    require(global.ty().address_space() != space::SHARED || !initialized, || {
        "shared memory cannot have an initial value".to_owned()
    })
}

fn check_initializer(value: Value, finished: &mut FxHashMap<Value, bool>) -> Result<(), String> {
    match value.kind() {
        ValueKind::Global if value.ty().address_space() == space::SHARED => {
            Err("a constant or static cannot hold the address of shared memory".to_owned())
        }
        ValueKind::Global => check_global(value, finished),
        ValueKind::Expr
            if value.is(Opcode::Gep) && value.operand(1).as_int().is_some_and(i128::is_negative) =>
        {
            Err("a constant or static cannot point in front of an object".to_owned())
        }
        ValueKind::Expr | ValueKind::Aggregate => {
            value.operands().try_for_each(|it| check_initializer(it, finished))
        }
        _ => Ok(()),
    }
}
