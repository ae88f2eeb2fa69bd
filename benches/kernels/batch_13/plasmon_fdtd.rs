//! One step of Maxwell's equations on a 2-D Yee grid of dielectrics and Drude metals, with conducting walls.

use cuda_std::prelude::*;

const TILE_X: usize = 32;
const TILE_Y: usize = 8;

#[repr(C)]
pub struct Material {
    keep_field: f32,
    from_curl: f32,
    keep_current: f32,
    from_field: f32,
}

shared! {
    static HX: [[f32; TILE_X]; TILE_Y + 1];
    static HY: [[f32; TILE_X + 1]; TILE_Y];
}

/// Both sets of fields hold the planes Ez, Hx, Hy and Jz in turn.
#[kernel(block_dim(32, 8))]
pub fn plasmon_fdtd(
    fields: &[f32],
    kinds: &[u8],
    materials: &[Material],
    next: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    courant: f32,
) {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let x = thread::block_idx_x() as usize * TILE_X + tx;
    let y = thread::block_idx_y() as usize * TILE_Y + ty;
    let (cells, i) = (width * height, y * width + x);
    let [ez, hx, hy, jz] = [0, 1, 2, 3].map(|plane| &fields[plane * cells..][..cells]);
    let is_inside = x < width && y < height;

    if is_inside {
        let north = if y + 1 < height { ez[i + width] } else { 0.0 };
        let east = if x + 1 < width { ez[i + 1] } else { 0.0 };
        HX[ty + 1][tx].store(hx[i] - courant * (north - ez[i]));
        HY[ty][tx + 1].store(hy[i] + courant * (east - ez[i]));
        // The tile's first row and column also work out the magnetic field just outside it.
        if ty == 0 && y > 0 {
            HX[0][tx].store(hx[i - width] - courant * (ez[i] - ez[i - width]));
        }
        if tx == 0 && x > 0 {
            HY[ty][0].store(hy[i - 1] + courant * (ez[i] - ez[i - 1]));
        }
    }
    thread::sync_threads();
    if !is_inside {
        return;
    }

    let (new_hx, new_hy) = (HX[ty + 1][tx].load(), HY[ty][tx + 1].load());
    let material = &materials[usize::from(kinds[i])];
    let new_jz = material.keep_current * jz[i] + material.from_field * ez[i];
    let new_ez = if x == 0 || y == 0 {
        0.0
    } else {
        let curl = (new_hy - HY[ty][tx].load()) - (new_hx - HX[ty][tx].load());
        material.keep_field * ez[i] + material.from_curl * (curl - new_jz)
    };
    for (plane, value) in [new_ez, new_hx, new_hy, new_jz].into_iter().enumerate() {
        next[plane * cells + i].store(value);
    }
}
