//! The host side of attention.

use cuda_launch::{Buffer, Launch, Swizzle, TensorMap, Tiling};
use cuda_std::lowp::Bf16;

use crate::{Kernels, Result, normal, wide};

const HEAD: usize = 128;

pub struct Problem<'k> {
    kernels: &'k Kernels,
    heads: usize,
    length: usize,
    causal: bool,
    inputs: [Vec<Bf16>; 3],
    /// Q, K, V and the output, which the maps describe.
    buffers: [Buffer<Bf16>; 4],
    maps: [TensorMap; 4],
}

impl<'k> Problem<'k> {
    pub fn new(kernels: &'k Kernels, heads: usize, length: usize, causal: bool) -> Result<Self> {
        let (device, count) = (kernels.module.device(), heads * length * HEAD);
        let inputs = [1, 2, 3].map(|seed| normal(count, seed));
        let ([q, k, v], unset) = (&inputs, vec![Bf16::from_f32(f32::NAN); count]);
        let buffers = [device.upload(q)?, device.upload(k)?, device.upload(v)?, device.upload(&unset)?];
        let map = |index: usize, rows| {
            let tiling = Tiling::new(&[HEAD, length, heads], &[64, rows, 1]).swizzle(Swizzle::Bytes128);
            device.tensor_map(&buffers[index], &tiling)
        };
        let maps = [map(0, 128)?, map(1, 128)?, map(2, 128)?, map(3, 64)?];
        Ok(Self { kernels, heads, length, causal, inputs, buffers, maps })
    }

    pub fn run(&mut self) -> Result<()> {
        let ([q, k, v, o], length) = (self.maps, self.length as u32);
        let launch = Launch::new((length.div_ceil(128), self.heads as u32), 384).shared_bytes(162 << 10);
        let kernel = if self.causal { Kernels::attention_causal } else { Kernels::attention_full };
        // SAFETY: the maps and the launch are as the kernel asks, and the buffers are alive.
        Ok(unsafe { kernel(self.kernels, launch, q, k, v, o, length) }?)
    }

    /// Checks that every element was written, and the values of the first and last rows and of 100 others.
    pub fn check(&mut self) -> Result<()> {
        self.run()?;
        let (output, [q, k, v], rows) = (self.buffers[3].to_vec()?, &self.inputs, self.heads * self.length);
        assert!(output.iter().all(|value| value.to_f32().is_finite()));
        let mut random = fastrand::Rng::with_seed(4);
        for query in std::iter::repeat_with(|| random.usize(..rows)).take(100).chain([0, rows - 1]) {
            let first = query - query % self.length;
            let keys = first..if self.causal { query + 1 } else { first + self.length };
            let score = |key: usize| {
                (0..HEAD).map(|i| wide(q[query * HEAD + i]) * wide(k[key * HEAD + i])).sum::<f64>()
            };
            let weights: Vec<f64> =
                keys.clone().map(|key| (score(key) / (HEAD as f64).sqrt()).exp()).collect();
            let total: f64 = weights.iter().sum();
            for i in 0..HEAD {
                let terms =
                    keys.clone().zip(&weights).map(|(key, weight)| weight / total * wide(v[key * HEAD + i]));
                let (wanted, squares) =
                    terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
                // The result and each weight are rounded to bf16, and the weights' errors are independent.
                let (found, allowed) =
                    (wide(output[query * HEAD + i]), (wanted.abs() + 3.0 * squares.sqrt()) / 256.0);
                assert!((found - wanted).abs() <= allowed, "output[{query}][{i}] is {found}, not {wanted}");
            }
        }
        Ok(())
    }
}
