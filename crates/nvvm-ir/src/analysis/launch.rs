//! What a kernel's annotations say about the launch's special registers.

use super::Interval;
use crate::intrinsics::{self, Effect};
use crate::llvm::Value;

/// The name of the special register that a call reads.
pub(crate) fn register_name(call: Value) -> Option<String> {
    Some(call.called_function()?.name().strip_prefix("nvvm.read.ptx.sreg.")?.to_owned())
}

/// The interval of the special register that a call reads.
pub(crate) fn special_register(call: Value) -> Option<Interval> {
    let name = register_name(call)?;
    register_range(call.block().function(), &name)
}

/// The interval of a special register in a function.
pub(super) fn register_range(kernel: Value, name: &str) -> Option<Interval> {
    let Effect::Ranged(start, end) = intrinsics::find(&format!("read.ptx.sreg.{name}"))?.effect else {
        return None;
    };
    let any_launch = Interval::new(start.into(), u64::from(end) - 1);
    let Some((register @ ("tid" | "ntid"), axis)) = name.split_once('.') else { return Some(any_launch) };

    let size = |kind: &str, axis: &str| kernel.string_attr(&format!("{kind}{axis}"))?.parse::<u64>().ok();
    let threads =
        |kind| ["x", "y", "z"].into_iter().filter_map(|axis| size(kind, axis)).reduce(u64::saturating_mul);
    let side = match (threads("reqntid"), threads("maxntid")) {
        (Some(_), _) => size("reqntid", axis).map_or(Interval::new(1, 1), |side| Interval::new(side, side)),
        // The bound is on the product, which any one side may reach.
        (_, Some(most)) => Interval::new(1, most),
        _ => return Some(any_launch),
    };
    any_launch.meet(if register == "ntid" { side } else { Interval::new(0, side.high.saturating_sub(1)) })
}
