//! The address map, and global memory.
//!
//! An address is a region number above a 36-bit offset. Each allocation has a region to itself, so a lookup
//! is one index and a stray access lands in no neighbour. Region 0 holds the offsets of the shared, parameter
//! and local spaces, each in its own range, so that a use in the wrong space is seen for what it is.

use std::collections::VecDeque;

pub(crate) const REGION_BITS: u32 = 36;

/// The generic address of offset 0 of the shared space.
pub(crate) const SHARED_WINDOW: u64 = 1 << REGION_BITS;
/// The generic address of offset 0 of the local and parameter spaces.
pub(crate) const LOCAL_WINDOW: u64 = 2 << REGION_BITS;
/// The address of the first function. The others follow, [`FUNCTION_STRIDE`] apart.
pub(crate) const FUNCTION_WINDOW: u64 = 3 << REGION_BITS;
pub(crate) const FUNCTION_STRIDE: u64 = 256;
const FIRST_ALLOCATION: usize = 4;

/// Where dynamic shared memory starts, as on an H100.
pub(crate) const DYNAMIC_SHARED: u32 = 0x400;
/// Where the module's shared statics start.
pub(crate) const STATIC_SHARED: u32 = 0x4_0000;
/// A shared offset's bits from here up are 0 for the block's own memory, else a rank in the cluster plus one.
pub(crate) const SHARED_RANK_SHIFT: u32 = 24;
pub(crate) const PARAMETER_BASE: u64 = 0x2000_0000;
pub(crate) const STACK_BASE: u64 = 0x4000_0000;

pub(crate) const MOST_SHARED: u32 = 227 << 10;
pub(crate) const MOST_STATIC_SHARED: u32 = 48 << 10;

/// Where an allocation starts in its region, leaving room to recognise an access below it.
const START: u64 = 1 << 32;
const MOST_BYTES: usize = 1 << 35;
/// How many freed regions wait before one is used again, so that a use after free is caught.
const QUARANTINE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Buffer,
    Heap,
    Static,
    Constant,
    Freed,
}

#[derive(Debug)]
pub(crate) struct Allocation {
    pub(crate) start: u64,
    pub(crate) kind: Kind,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Memory {
    regions: Vec<Allocation>,
    freed: VecDeque<usize>,
    pub(crate) heap_used: usize,
}

impl Memory {
    pub(crate) fn new() -> Self {
        let reserved =
            (0..FIRST_ALLOCATION).map(|_| Allocation { start: 0, kind: Kind::Freed, bytes: Vec::new() });
        Self { regions: reserved.collect(), freed: VecDeque::new(), heap_used: 0 }
    }

    pub(crate) fn alloc(&mut self, size: usize, kind: Kind) -> Option<u64> {
        if size > MOST_BYTES || Vec::<u8>::new().try_reserve_exact(size).is_err() {
            return None;
        }
        // A kernel that counts on more of `malloc` than a GPU gives (zeros, or over 16 of alignment) should fail.
        let heap = kind == Kind::Heap;
        let bytes = vec![if heap { 0xcd } else { 0 }; size];
        self.heap_used += if heap { size } else { 0 };
        let reused = if self.freed.len() > QUARANTINE { self.freed.pop_front() } else { None };
        let region = reused.unwrap_or(self.regions.len());
        let start = ((region as u64) << REGION_BITS) + START + if heap { 16 } else { 0 };
        match self.regions.get_mut(region) {
            Some(old) => *old = Allocation { start, kind, bytes },
            None => self.regions.push(Allocation { start, kind, bytes }),
        }
        Some(start)
    }

    pub(crate) fn free(&mut self, address: u64, kind: Kind) -> Result<(), String> {
        let Some(allocation) =
            self.region(address).filter(|found| found.start == address && found.kind == kind)
        else {
            return Err(format!("cannot free {}", self.describe(address)));
        };
        allocation.kind = Kind::Freed;
        let size = std::mem::take(&mut allocation.bytes).len();
        self.heap_used -= if kind == Kind::Heap { size } else { 0 };
        self.freed.push_back((address >> REGION_BITS) as usize);
        Ok(())
    }

    #[inline]
    pub(crate) fn region(&mut self, address: u64) -> Option<&mut Allocation> {
        self.regions.get_mut((address >> REGION_BITS) as usize)
    }

    #[inline]
    pub(crate) fn bytes(&mut self, address: u64, len: usize) -> Option<&mut [u8]> {
        let allocation = self.region(address)?;
        allocation.bytes.get_mut(address.wrapping_sub(allocation.start) as usize..)?.get_mut(..len)
    }

    /// Says where a generic address lies.
    #[cold]
    pub(crate) fn describe(&self, address: u64) -> String {
        let region = (address >> REGION_BITS) as usize;
        let place = match self.regions.get(region).filter(|_| region >= FIRST_ALLOCATION) {
            None if address == 0 => "a null pointer".to_owned(),
            None => "which is in no allocation".to_owned(),
            Some(allocation) => {
                let (offset, size) = (address.wrapping_sub(allocation.start) as i64, allocation.bytes.len());
                match allocation.kind {
                    Kind::Buffer => format!("offset {offset} of a buffer of {size} bytes"),
                    Kind::Heap => format!("offset {offset} of a heap block of {size} bytes"),
                    Kind::Static => format!("offset {offset} of a static of {size} bytes"),
                    Kind::Constant => format!("offset {offset} of a constant of {size} bytes"),
                    Kind::Freed => format!("offset {offset} of memory that was freed"),
                }
            }
        };
        format!("{address:#x}, {place}")
    }
}
