//! The gradient at each pin of a chip placement's weighted-average wirelength, a thread to a net.

use core::array;

use cuda_std::prelude::*;

#[repr(C)]
pub struct Pin {
    cell: u32,
    offset: [f32; 2],
}

/// A smooth maximum of coordinates, which are measured from the true one.
#[derive(Clone, Copy, Default)]
struct SoftMax {
    weights: f32,
    moment: f32,
}

impl SoftMax {
    fn include(&mut self, distance: f32) {
        let weight = distance.exp();
        self.weights += weight;
        self.moment += weight * distance;
    }

    fn slope(&self, distance: f32) -> f32 {
        distance.exp() / self.weights * (1.0 + distance - self.moment / self.weights)
    }
}

#[kernel]
pub fn net_wirelength(
    cells: &[[f32; 2]],
    pins: &[Pin],
    starts: &[u32],
    weights: &[f32],
    gradients: &[DeviceCell<[f32; 2]>],
    sharpness: f32,
) {
    let net = thread::rank_in_grid();
    let Some(&weight) = weights.get(net) else { return };
    let span = starts[net] as usize..starts[net + 1] as usize;
    let places = pins[span.clone()].iter().map(|pin| {
        let [x, y] = cells[pin.cell as usize];
        [x + pin.offset[0], y + pin.offset[1]]
    });

    let (mut low, mut high) = ([f32::INFINITY; 2], [f32::NEG_INFINITY; 2]);
    for [x, y] in places.clone() {
        low = [low[0].min(x), low[1].min(y)];
        high = [high[0].max(x), high[1].max(y)];
    }

    let (mut lower, mut upper) = ([SoftMax::default(); 2], [SoftMax::default(); 2]);
    for place in places.clone() {
        for (axis, at) in place.into_iter().enumerate() {
            upper[axis].include((at - high[axis]) * sharpness);
            lower[axis].include((low[axis] - at) * sharpness);
        }
    }

    for (place, gradient) in places.zip(&gradients[span]) {
        gradient.store(array::from_fn(|axis| {
            let outwards = upper[axis].slope((place[axis] - high[axis]) * sharpness);
            let inwards = lower[axis].slope((low[axis] - place[axis]) * sharpness);
            weight * (outwards - inwards)
        }));
    }
}
