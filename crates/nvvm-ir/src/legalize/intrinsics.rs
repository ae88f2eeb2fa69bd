//! Replaces each intrinsic that is not on the allow-list.

use super::{floats, integers};
use crate::llvm::{Builder, IntCmp, Module, Type, TypeKind, Value};
use crate::{Config, intrinsics};

/// Hints for the optimiser. libnvvm crashes on some, misreads the lifetimes (see `memory`), and gains nothing from the
/// others.
const HINTS: &[&str] = &[
    "assume",
    "experimental.noalias.scope.decl",
    "donothing",
    "prefetch",
    "fake.use",
    "lifetime.start",
    "lifetime.end",
];

pub(crate) fn rewrite(module: &Module, config: &Config) {
    [intrinsics::UNROLL, intrinsics::SEARCH]
        .into_iter()
        .flat_map(|hint| module.calls_of(hint))
        .for_each(Value::erase);
    // An expansion may use simpler intrinsics, which need expanding in turn.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for function in module.functions() {
            let full_name = function.name();
            let Some(name) =
                full_name.strip_prefix("llvm.").or(Some(&*full_name).filter(|it| it.starts_with("nvvm.")))
            else {
                continue;
            };
            let name = base_name(name);
            for call in module.calls_of(&full_name) {
                if HINTS.contains(&name) {
                    call.erase();
                } else if let Some(replacement) = expand(module, config, name, call) {
                    call.replace_with(replacement);
                    changed = true;
                }
            }
        }
    }
}

/// An intrinsic's name without the types that it is instantiated for.
pub(crate) fn base_name(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let digits = part.trim_start_matches(['b', 'f', 'i', 'p', 'v']);
        digits.len() < part.len() && digits.starts_with(|c: char| c.is_ascii_digit())
    };
    while let Some((rest, _)) =
        name.rsplit_once('.').filter(|(_, last)| !name.starts_with("nvvm.") && is_type(last))
    {
        name = rest;
    }
    name
}

fn expand(module: &Module, config: &Config, name: &str, call: Value) -> Option<Value> {
    let (b, args, ty) = (Builder::before(call), call.args(), call.ty());
    if let Some(name) = name.strip_prefix("nvvm.") {
        return expand_nvvm(module, config, &b, name, call);
    }
    Some(match name {
        "expect" | "expect.with.probability" => args[0],
        "is.constant" => Value::bool(false),
        "debugtrap" => b.asm(Type::void(), "brkpt;", "", true, &[]),
        "ptrmask" => {
            let address = b.reinterpret(args[0], Type::int(64));
            b.offset(args[0], b.sub(b.and(address, args[1]), address))
        }
        _ if ty.kind() == TypeKind::Vector && args.iter().all(|arg| arg.ty() == ty || arg.is_constant()) => {
            if name == "fma" && ty == Type::f16().vector(2) {
                return None;
            }
            let lane = |index| {
                let pick = |&arg: &Value| if arg.ty() == ty { b.extract_lane(arg, index) } else { arg };
                b.math(&format!("llvm.{name}"), &args.iter().map(pick).collect::<Vec<_>>())
            };
            b.pack(ty, &(0..ty.count()).map(lane).collect::<Vec<_>>())
        }
        _ if args.first()?.ty().is_int() => integers::expand(config, &b, name, &args, ty)?,
        _ if args[0].ty().float_width().is_some() => floats::expand(module, config, &b, name, call)?,
        _ => return None,
    })
}

fn expand_nvvm(module: &Module, config: &Config, b: &Builder, name: &str, call: Value) -> Option<Value> {
    let args = call.args();
    Some(match name {
        // The aligned barrier is undefined unless a whole warp reaches the same instruction; this one is not.
        "barrier0" if config.at_least(70) => intrinsics::call(module, b, "barrier.sync", &[Value::u32(0)]),
        // libnvvm would test the start of an array in place of its element, and leave a call with the wrong type.
        _ if name.starts_with("isspacep.") => {
            let text = format!("{{ .reg .pred %p; {name} %p, $1; selp.u32 $0, 1, 0, %p; }}");
            b.icmp(IntCmp::Ne, b.asm(Type::int(32), &text, "=r,l", false, &args), Value::u32(0))
        }
        // The rest come from LLVM 22 text, whose reader renames the old spellings.
        "barrier.cta.sync.aligned.all" => intrinsics::call(module, b, "barrier.n", &args),
        "barrier.cta.sync.all" => intrinsics::call(module, b, "barrier.sync", &args),
        "barrier.cta.sync.count" => intrinsics::call(module, b, "barrier.sync.cnt", &args),
        _ if call.callee().name().starts_with("llvm.")
            && intrinsics::function_type(intrinsics::find(name)?.signature) == call.call_type() =>
        {
            intrinsics::call(module, b, name, &args)
        }
        _ => return None,
    })
}
