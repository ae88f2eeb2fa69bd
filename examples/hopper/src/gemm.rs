//! The host side of the matrix product.

use cuda_launch::{Buffer, Launch, Swizzle, TensorMap, Tiling};
use cuda_std::lowp::Bf16;

use crate::{Kernels, Result, normal, wide};

pub struct Problem<'k> {
    kernels: &'k Kernels,
    sizes: [usize; 3],
    inputs: [Vec<Bf16>; 2],
    /// A, B and C, which the maps describe.
    buffers: [Buffer<Bf16>; 3],
    maps: [TensorMap; 3],
    launch: Launch,
}

/// The copy engine needs rows to start at multiples of 16 bytes.
fn pitch(columns: usize) -> usize {
    columns.next_multiple_of(8)
}

impl<'k> Problem<'k> {
    pub fn new(kernels: &'k Kernels, m: usize, n: usize, k: usize) -> Result<Self> {
        let device = kernels.module.device();
        let inputs = [normal(m * pitch(k), 1), normal(n * pitch(k), 2)];
        let unset = vec![Bf16::from_f32(f32::NAN); m * pitch(n)];
        let buffers = [device.upload(&inputs[0])?, device.upload(&inputs[1])?, device.upload(&unset)?];
        let map = |index: usize, columns, rows, tile_rows| {
            let tiling = Tiling::new(&[columns, rows], &[64, tile_rows]).strides(&[pitch(columns)]);
            device.tensor_map(&buffers[index], &tiling.swizzle(Swizzle::Bytes128))
        };
        let maps = [map(0, k, m, 128)?, map(1, k, n, 128)?, map(2, n, m, 64)?];
        // The fewest clusters that need no more rounds than all would. Idle multiprocessors leave power to the others.
        let tiles = (m.div_ceil(256) * n.div_ceil(256)) as u32;
        let clusters = tiles.div_ceil(tiles.div_ceil(device.multiprocessors()? / 2));
        let launch = Launch::new(2 * clusters, 384).shared_bytes(226 << 10);
        Ok(Self { kernels, sizes: [m, n, k], inputs, buffers, maps, launch })
    }

    pub fn run(&mut self) -> Result<()> {
        let ([a, b, c], [m, n, k]) = (self.maps, self.sizes.map(|size| size as u32));
        // SAFETY: `new` made the maps and the launch as the kernel asks, and the buffers are alive.
        Ok(unsafe { self.kernels.gemm(self.launch, a, b, c, m, n, k) }?)
    }

    /// Checks that every element was written, and the values of the corners and of 20,000 others.
    pub fn check(&mut self) -> Result<()> {
        self.run()?;
        let (c, [m, n, k], [a, b]) = (self.buffers[2].to_vec()?, self.sizes, &self.inputs);
        assert!(c.chunks(pitch(n)).all(|row| row[..n].iter().all(|value| value.to_f32().is_finite())));
        let mut random = fastrand::Rng::with_seed(3);
        let samples = std::iter::repeat_with(|| (random.usize(..m), random.usize(..n))).take(20_000);
        for (row, column) in samples.chain([(0, 0), (0, n - 1), (m - 1, 0), (m - 1, n - 1)]) {
            let terms = a[row * pitch(k)..][..k].iter().zip(&b[column * pitch(k)..]);
            let (found, wanted) =
                (wide(c[row * pitch(n) + column]), terms.map(|(&a, &b)| wide(a) * wide(b)).sum::<f64>());
            // Half a unit in bf16's last place, and what the f32 sums lose.
            let allowed = wanted.abs() / 256.0 + 1e-6 * k as f64;
            assert!((found - wanted).abs() <= allowed, "C[{row}][{column}] is {found}, not {wanted}");
        }
        Ok(())
    }
}
