//! `alloc::alloc`, and the device heap under the name `System`.

use core::ptr::NonNull;

pub use alloc_crate::alloc::*;
use nvvm_rt::Malloc;

/// The device's `malloc` and `free`, whichever allocator is the global one.
#[derive(Clone, Copy, Debug, Default)]
pub struct System;

// SAFETY: it passes each call on.
unsafe impl GlobalAlloc for System {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { Malloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { Malloc.dealloc(block, layout) }
    }
}

// SAFETY: a block with a size is `Malloc`'s, and one without needs no memory.
unsafe impl Allocator for System {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = if layout.size() == 0 {
            Some(layout.dangling_ptr())
        } else {
            // SAFETY: the size is not zero.
            NonNull::new(unsafe { self.alloc(layout) })
        };
        Ok(NonNull::slice_from_raw_parts(block.ok_or(AllocError)?, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        if layout.size() != 0 {
            // SAFETY: the caller's promise.
            unsafe { self.dealloc(block.as_ptr(), layout) }
        }
    }
}
