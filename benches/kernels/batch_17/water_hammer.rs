//! The pressure surge in water mains as a valve shuts, by the method of characteristics, a block to each main.

use cuda_std::prelude::*;

const NODES: usize = 256;

#[repr(C)]
pub struct Main {
    /// The reservoir's head, and the steady flow.
    head: f32,
    flow: f32,
    /// The wave speed over gravity and area.
    impedance: f32,
    /// The head that one reach loses, over the square of the flow.
    friction: f32,
    /// How many steps the valve takes to shut.
    closing: f32,
    /// A relief valve: its node, the head at which it opens, and its flow for each metre above that.
    relief_node: u32,
    relief_head: f32,
    relief_gain: f32,
}

enum Node {
    Reservoir,
    Pipe,
    Relief,
    Valve,
}

shared! {
    /// What each node sends downstream and upstream, in this step and the last.
    static FORWARD: [[f32; NODES]; 2];
    static BACKWARD: [[f32; NODES]; 2];
}

/// Finds the lowest and the highest head at each node.
#[kernel(block_dim(256))]
pub fn water_hammer(mains: &[Main], mut envelopes: OutSlice<[f32; 2]>, steps: usize) {
    let main = &mains[thread::block_idx_x() as usize];
    let i = thread::thread_idx_x() as usize;
    let node = match i {
        0 => Node::Reservoir,
        _ if i == NODES - 1 => Node::Valve,
        _ if i == main.relief_node as usize => Node::Relief,
        _ => Node::Pipe,
    };
    let (impedance, admittance) = (main.impedance, main.impedance.recip());
    let push = |flow: f32| flow * (impedance - main.friction * flow.abs());

    let mut head = main.head - i as f32 * main.friction * main.flow * main.flow;
    let (mut inflow, mut outflow) = (main.flow, main.flow);
    let wide_open = main.flow * main.flow / (2.0 * head);
    let (mut lowest, mut highest) = (head, head);

    for step in 0..steps {
        let (forward, backward) = (&FORWARD[step % 2], &BACKWARD[step % 2]);
        forward[i].store(head + push(outflow));
        backward[i].store(head - push(inflow));
        thread::sync_threads();

        (head, inflow, outflow) = match node {
            Node::Reservoir => {
                let flow = (main.head - backward[i + 1].load()) * admittance;
                (main.head, flow, flow)
            }
            Node::Pipe => {
                let (plus, minus) = (forward[i - 1].load(), backward[i + 1].load());
                let flow = 0.5 * (plus - minus) * admittance;
                (0.5 * (plus + minus), flow, flow)
            }
            Node::Relief => {
                let (plus, minus) = (forward[i - 1].load(), backward[i + 1].load());
                let (shut, gain) = (0.5 * (plus + minus), 0.5 * impedance * main.relief_gain);
                let head = shut - (shut - main.relief_head).max(0.0) * gain / (1.0 + gain);
                (head, (plus - head) * admittance, (head - minus) * admittance)
            }
            Node::Valve => {
                let plus = forward[i - 1].load();
                let opening = (1.0 - (step + 1) as f32 / main.closing).max(0.0);
                let valve = wide_open * opening * opening;
                let flow =
                    ((impedance * valve).powi(2) + 2.0 * valve * plus.max(0.0)).sqrt() - impedance * valve;
                (plus - impedance * flow, flow, flow)
            }
        };
        lowest = lowest.min(head);
        highest = highest.max(head);
    }

    if let Some((_, envelope)) = envelopes.get_mut() {
        *envelope = [lowest, highest];
    }
}
