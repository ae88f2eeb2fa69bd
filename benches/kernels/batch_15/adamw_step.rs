//! One step of the Adam optimiser over all of a network's tensors, from scaled bfloat16 gradients.

use cuda_std::lowp::Bf16;
use cuda_std::prelude::*;

/// Quads of weights in a chunk, which belongs to one tensor and one block.
const CHUNK: usize = 1024;
const THREADS: usize = 256;
const EPSILON: f32 = 1e-8;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Decay {
    None,
    Coupled,
    Decoupled,
}

#[repr(C)]
pub struct Tensor {
    rate: f32,
    beta1: f32,
    beta2: f32,
    strength: f32,
    gradient_norm: f32,
    decay: Decay,
}

#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(256))]
pub fn adamw_step(
    tensors: &[Tensor],
    owners: &[u32],
    gradients: &[[Bf16; 4]],
    state: &[[f32; 4]],
    updated: &[DeviceCell<[f32; 4]>],
    step: i32,
    loss_scale: f32,
    max_norm: f32,
) {
    let (chunk, quads) = (thread::block_idx_x() as usize, gradients.len());
    let tensor = &tensors[owners[chunk] as usize];
    let scale = (max_norm / tensor.gradient_norm).min(1.0) / loss_scale;
    let step_size = tensor.rate / (1.0 - tensor.beta1.powi(step));
    let correction = 1.0 / (1.0 - tensor.beta2.powi(step));

    let first = chunk * CHUNK + thread::thread_idx_x() as usize;
    for quad in (first..quads.min((chunk + 1) * CHUNK)).step_by(THREADS) {
        // The weights, the means and the variances each have a plane.
        let [mut weights, mut means, mut variances] = [0, 1, 2].map(|plane| state[plane * quads + quad]);
        for (i, gradient) in gradients[quad].into_iter().enumerate() {
            let mut gradient = scale * gradient.to_f32();
            match tensor.decay {
                Decay::None => {}
                Decay::Coupled => gradient += tensor.strength * weights[i],
                Decay::Decoupled => weights[i] *= 1.0 - tensor.rate * tensor.strength,
            }
            means[i] += (1.0 - tensor.beta1) * (gradient - means[i]);
            variances[i] += (1.0 - tensor.beta2) * (gradient * gradient - variances[i]);
            weights[i] -= step_size * means[i] / ((correction * variances[i]).sqrt() + EPSILON);
        }
        for (plane, values) in [weights, means, variances].into_iter().enumerate() {
            updated[plane * quads + quad].store(values);
        }
    }
}
