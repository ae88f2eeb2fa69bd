//! The requests for unrolling that a loop carries, as LLVM's metadata.

use super::Loop;
use crate::llvm::{Metadata, Value};

const DISABLE: &str = "llvm.loop.unroll.disable";
const ENABLE: &str = "llvm.loop.unroll.enable";

impl Loop {
    /// Asks for `count` copies of the body, or for all of them with 0.
    pub(crate) fn request_unrolling(&self, count: u32) {
        let property = match count {
            0 => vec![Metadata::string("llvm.loop.unroll.full")],
            1 => vec![Metadata::string(DISABLE)],
            _ => vec![Metadata::string("llvm.loop.unroll.count"), Metadata::constant(Value::u32(count))],
        };
        self.set_property(Some(&property));
    }

    /// Lets LLVM unroll the loop if it knows that its trips are few.
    pub(crate) fn allow_unrolling(&self) {
        self.set_property(Some(&[Metadata::string(ENABLE)]));
    }

    pub(crate) fn withdraw_allowance(&self) {
        if self.properties().any(|name| name == ENABLE) {
            self.set_property(None);
        }
    }

    fn set_property(&self, property: Option<&[Metadata]>) {
        let id = property.map(|property| Metadata::loop_id(&[Metadata::node(property)]));
        self.latches.iter().for_each(|latch| latch.terminator().set_metadata("llvm.loop", id));
    }

    pub(crate) fn has_unrolling_request(&self) -> bool {
        self.properties().any(|name| name.starts_with("llvm.loop.unroll."))
    }

    pub(crate) fn must_stay_rolled(&self) -> bool {
        self.properties().any(|name| name == DISABLE)
    }

    fn properties(&self) -> impl Iterator<Item = String> {
        let items =
            self.latches[0].terminator().metadata("llvm.loop").map(Metadata::items).unwrap_or_default();
        items.into_iter().skip(1).filter_map(|property| (*property?.items().first()?)?.as_string())
    }
}
