//! The simulator's form of a tensor map, in the 128 bytes that a GPU's driver fills in its own way.

const MARK: u64 = u64::from_le_bytes(*b"ptx-sim ");

/// What `cp.async.bulk.tensor` needs to know of a tensor and its tiles. Dimensions are innermost first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorMap {
    /// The address of the first element.
    pub address: u64,
    /// For each of up to five dimensions: its size, a tile's size, and the bytes from one index to the next. The first
    /// dimension's stride is the size of an element.
    pub dimensions: Vec<(u32, u16, u64)>,
    /// The width of a swizzled row in bytes, or 0.
    pub swizzle_bytes: u8,
}

impl TensorMap {
    /// The bytes to give a kernel, as words.
    pub fn to_words(&self) -> [u64; 16] {
        let mut words = [0; 16];
        words[..4].copy_from_slice(&[
            MARK,
            self.address,
            self.dimensions.len() as u64,
            self.swizzle_bytes.into(),
        ]);
        for (pair, &(size, tile, stride)) in words[4..].chunks_mut(2).zip(&self.dimensions) {
            pair.copy_from_slice(&[u64::from(size) | u64::from(tile) << 32, stride]);
        }
        words
    }

    pub(crate) fn from_words(words: [u64; 16]) -> Option<Self> {
        let dimension = |pair: &[u64]| (pair[0] as u32, (pair[0] >> 32) as u16, pair[1]);
        let dimensions: Vec<_> = words[4..].chunks(2).take(words[2] as usize).map(dimension).collect();
        let is_sane = words[0] == MARK && matches!(dimensions.first(), Some((_, _, 1 | 2 | 4 | 8)));
        is_sane.then_some(Self { address: words[1], dimensions, swizzle_bytes: words[3] as u8 })
    }
}

/// Where the byte at this shared address lies when rows of `width` bytes are swizzled. Below 32, nothing is.
pub(crate) fn swizzle(address: u64, width: u64) -> u64 {
    address ^ (address >> 7 & (width / 16).saturating_sub(1)) << 4
}
