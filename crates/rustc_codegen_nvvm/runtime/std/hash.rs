//! core's hashing, and std's default hasher with fixed keys: a GPU has no source of random ones.

pub use core::hash::*;

pub type RandomState = BuildHasherDefault<DefaultHasher>;

#[derive(Clone, Debug, Default)]
pub struct DefaultHasher(SipHasher13);

impl DefaultHasher {
    pub fn new() -> Self {
        Self::default()
    }
}

impl Hasher for DefaultHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}
