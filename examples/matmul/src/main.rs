//! Multiplies two matrices whose sizes are no multiple of the tile.

use cuda_launch::{Device, Launch};

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

fn main() -> cuda_launch::Result<()> {
    let device = Device::new()?;
    let kernels = Kernels::load(&device)?;

    let (m, k, n) = (37, 50, 21);
    let a: Vec<f32> = (0..m * k).map(|i| (i as f32).sin()).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i as f32).cos()).collect();
    let mut c = device.upload(&vec![f32::NAN; m * n])?;
    let launch = Launch::new((n.div_ceil(16) as u32, m.div_ceil(16) as u32), (16, 16));
    // SAFETY: the grid is one block deep.
    unsafe { kernels.matmul(launch, &device.upload(&a)?, &device.upload(&b)?, &mut c, m, k, n) }?;

    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let (row, column) = (index / n, index % n);
        let expected: f64 = (0..k).map(|i| f64::from(a[row * k + i]) * f64::from(b[i * n + column])).sum();
        assert!((f64::from(found) - expected).abs() < 1e-4, "({row}, {column}) is {found}, not {expected}");
    }
    println!("The {m} x {n} product on {} agrees with the CPU's", device.name()?);
    Ok(())
}
