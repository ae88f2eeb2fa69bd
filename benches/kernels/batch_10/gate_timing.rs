//! One level of static timing analysis: the latest arrival and worst slew at each gate, from a cell library's tables.

use cuda_std::prelude::*;

const POINTS: usize = 7;
const RISE: usize = 0;
const FALL: usize = 1;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Edge {
    arrival: f32,
    slew: f32,
}

/// Which edges of an input move the output.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Sense {
    Positive,
    Negative,
    Both,
}

type Table = [[f32; POINTS]; POINTS];

/// A path through a cell. Its tables are by output edge, input slew and load.
#[repr(C)]
pub struct TimingArc {
    sense: Sense,
    slews: [f32; POINTS],
    loads: [f32; POINTS],
    delay: [Table; 2],
    transition: [Table; 2],
}

#[repr(C)]
pub struct Pin {
    net: u32,
    arc: u32,
    wire_delay: f32,
}

#[repr(C)]
pub struct Gate {
    first_pin: u32,
    pins: u32,
    load: f32,
}

/// An interval of an axis, and how far along it a value is. The outer intervals extrapolate.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    fraction: f32,
}

impl Place {
    fn on(axis: &[f32; POINTS], value: f32) -> Self {
        let index = axis[1..POINTS - 1].iter().filter(|&&point| point <= value).count();
        Self { index, fraction: (value - axis[index]) / (axis[index + 1] - axis[index]) }
    }

    fn blend(self, at: impl Fn(usize) -> f32) -> f32 {
        let (low, high) = (at(self.index), at(self.index + 1));
        low + (high - low) * self.fraction
    }
}

#[kernel]
pub fn gate_timing(
    gates: &[Gate],
    pins: &[Pin],
    library: &[TimingArc],
    nets: &[[Edge; 2]],
    mut outputs: OutSlice<[Edge; 2]>,
) {
    let Some((i, output)) = outputs.get_mut() else { return };
    let gate = &gates[i];
    let mut worst = [Edge::default(); 2];
    for pin in &pins[gate.first_pin as usize..][..gate.pins as usize] {
        let arc = &library[pin.arc as usize];
        let load = Place::on(&arc.loads, gate.load);
        for from in [RISE, FALL] {
            let input = nets[pin.net as usize][from];
            let spread = 2.2 * pin.wire_delay;
            let slew = Place::on(&arc.slews, (input.slew * input.slew + spread * spread).sqrt());
            let look_up = |table: &Table| slew.blend(|row| load.blend(|column| table[row][column]));
            for (to, edge) in worst.iter_mut().enumerate() {
                let moves = match arc.sense {
                    Sense::Positive => from == to,
                    Sense::Negative => from != to,
                    Sense::Both => true,
                };
                if moves {
                    edge.arrival = edge.arrival.max(input.arrival + pin.wire_delay + look_up(&arc.delay[to]));
                    edge.slew = edge.slew.max(look_up(&arc.transition[to]));
                }
            }
        }
    }
    *output = worst;
}
