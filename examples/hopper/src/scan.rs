//! The host side of the sum and the prefix sums.

use cuda_launch::{Buffer, Launch};

use crate::{Kernels, Result};

pub struct Problem<'k> {
    kernels: &'k Kernels,
    values: Vec<u32>,
    input: Buffer<u32>,
    shares: Buffer<u32>,
    sum: Buffer<u32>,
    prefixes: Buffer<u32>,
    status: Buffer<u64>,
    launches: u32,
}

impl<'k> Problem<'k> {
    pub fn new(kernels: &'k Kernels, count: usize) -> Result<Self> {
        let (device, mut random) = (kernels.module.device(), fastrand::Rng::with_seed(5));
        let values: Vec<u32> = (0..count).map(|_| random.u32(..)).collect();
        Ok(Self {
            kernels,
            input: device.upload(&values)?,
            shares: device.zeros((32 * device.multiprocessors()? as usize).min(count.div_ceil(8192)))?,
            sum: device.zeros(1)?,
            prefixes: device.zeros(count)?,
            status: device.zeros(count.div_ceil(16384))?,
            launches: 0,
            values,
        })
    }

    pub fn run_sum(&mut self) -> Result<()> {
        // SAFETY: each launch has a block for each element of its output.
        unsafe {
            self.kernels.sum(Launch::new(self.shares.len() as u32, 256), &self.input, &mut self.shares)?;
            Ok(self.kernels.sum(Launch::new(1, 256), &self.shares, &mut self.sum)?)
        }
    }

    pub fn run_prefix_sum(&mut self) -> Result<()> {
        self.launches += 1;
        let launch = Launch::new(self.status.len() as u32, 512);
        // SAFETY: `new` sized the buffers as the kernel asks, and the launch's number is new.
        Ok(unsafe {
            self.kernels.prefix_sum(launch, &self.input, &mut self.prefixes, &mut self.status, self.launches)
        }?)
    }

    pub fn check(&mut self) -> Result<()> {
        self.run_sum()?;
        self.run_prefix_sum()?;
        let mut sum = 0u64;
        for (index, (&value, found)) in self.values.iter().zip(self.prefixes.to_vec()?).enumerate() {
            sum += u64::from(value);
            assert!(found == sum as u32, "prefix sum {index} is {found}, not {}", sum as u32);
        }
        assert_eq!(self.sum.to_vec()?, [sum as u32]);
        Ok(())
    }
}
