//! Second-order random walks over a social graph, drawn by rejection as node2vec biases them.

use cuda_std::prelude::*;

/// The chances in 256 of accepting a step back, a step to a common neighbour, and a step away.
const BACK: u32 = 64;
const NEAR: u32 = 256;
const AWAY: u32 = 128;

struct Pcg32 {
    state: u64,
    increment: u64,
}

impl Pcg32 {
    fn new(seed: u64, stream: u64) -> Self {
        let increment = stream << 1 | 1;
        let mut rng = Self { state: seed.wrapping_add(increment), increment };
        rng.draw();
        rng
    }

    fn draw(&mut self) -> u32 {
        let old = self.state;
        self.state = old.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(self.increment);
        (((old >> 18 ^ old) >> 27) as u32).rotate_right((old >> 59) as u32)
    }

    fn choose(&mut self, items: &[u32]) -> u32 {
        items[((u64::from(self.draw()) * items.len() as u64) >> 32) as usize]
    }
}

/// Each node's neighbours are sorted, and it has at least one. `walks` has a row for each step.
#[kernel]
pub fn node2vec_walks(
    starts: &[u32],
    edges: &[u32],
    origins: &[u32],
    walks: &[DeviceCell<u32>],
    steps: usize,
    seed: u32,
) {
    let walker = thread::rank_in_grid();
    let Some(&origin) = origins.get(walker) else { return };
    let neighbours = |node: u32| &edges[starts[node as usize] as usize..starts[node as usize + 1] as usize];
    let mut rng = Pcg32::new(seed.into(), walker as u64);

    let mut here = origin;
    let mut previous: Option<(u32, &[u32])> = None;
    for step in 0..steps {
        let choices = neighbours(here);
        let next = loop {
            let candidate = rng.choose(choices);
            let chance = match previous {
                None => break candidate,
                Some((node, _)) if node == candidate => BACK,
                Some((_, around)) if around.binary_search(&candidate).is_ok() => NEAR,
                Some(_) => AWAY,
            };
            if rng.draw() >> 24 < chance {
                break candidate;
            }
        };
        walks[step * origins.len() + walker].store(next);
        previous = Some((here, choices));
        here = next;
    }
}
