//! The cost of each noisy control sequence that a path-integral controller tries on a model of a car.

use cuda_std::prelude::*;

const DT: f32 = 0.025;
const MAP_SIDE: usize = 256;
const CELLS_PER_METRE: f32 = 4.0;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Control {
    steering: f32,
    acceleration: f32,
}

/// An axle's distance from the centre of mass, and its tyres' coefficients in Pacejka's formula.
#[repr(C)]
struct Axle {
    arm: f32,
    stiffness: f32,
    shape: f32,
    peak: f32,
}

impl Axle {
    fn side_force(&self, slip: f32) -> f32 {
        self.peak * (self.shape * (self.stiffness * slip).atan()).sin()
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct State {
    x: f32,
    y: f32,
    heading: f32,
    forward: f32,
    sideways: f32,
    yaw_rate: f32,
}

#[repr(C)]
pub struct Car {
    mass: f32,
    inertia: f32,
    front: Axle,
    rear: Axle,
    state: State,
}

impl Car {
    fn advance(&self, s: State, control: Control) -> State {
        let front_slip = control.steering - (s.sideways + self.front.arm * s.yaw_rate).atan2(s.forward);
        let rear_slip = (self.rear.arm * s.yaw_rate - s.sideways).atan2(s.forward);
        let (front, rear) = (self.front.side_force(front_slip), self.rear.side_force(rear_slip));
        let (sin_steer, cos_steer) = control.steering.sin_cos();
        let (sin, cos) = s.heading.sin_cos();
        State {
            x: s.x + DT * (s.forward * cos - s.sideways * sin),
            y: s.y + DT * (s.forward * sin + s.sideways * cos),
            heading: s.heading + DT * s.yaw_rate,
            forward: s.forward
                + DT * (control.acceleration - front * sin_steer / self.mass + s.sideways * s.yaw_rate),
            sideways: s.sideways + DT * ((rear + front * cos_steer) / self.mass - s.forward * s.yaw_rate),
            yaw_rate: s.yaw_rate
                + DT * (front * cos_steer * self.front.arm - rear * self.rear.arm) / self.inertia,
        }
    }
}

fn road_cost(map: &[[f32; MAP_SIDE]], x: f32, y: f32) -> f32 {
    let [u, v] = [x, y].map(|metres| (metres * CELLS_PER_METRE).clamp(0.0, (MAP_SIDE - 2) as f32));
    let (column, row) = (u as usize, v as usize);
    let along = |row: &[f32; MAP_SIDE]| row[column] + u.fract() * (row[column + 1] - row[column]);
    let (near, far) = (along(&map[row]), along(&map[row + 1]));
    near + v.fract() * (far - near)
}

#[kernel]
pub fn driving_rollouts(
    cars: &[Car],
    plan: &[Control],
    noise: &[Control],
    map: &[[f32; MAP_SIDE]],
    mut costs: OutSlice<f32>,
    target_speed: f32,
) {
    let rollouts = costs.len();
    let Some((rollout, cost)) = costs.get_mut() else { return };
    let car = &cars[thread::block_idx_x() as usize % cars.len()];
    let mut state = car.state;
    let mut total = 0.0;
    for (step, planned) in plan.iter().enumerate() {
        let nudge = noise[step * rollouts + rollout];
        let control = Control {
            steering: (planned.steering + nudge.steering).clamp(-0.4, 0.4),
            acceleration: (planned.acceleration + nudge.acceleration).clamp(-6.0, 3.0),
        };
        state = car.advance(state, control);
        total += road_cost(map, state.x, state.y)
            + 0.1 * (state.forward - target_speed).powi(2)
            + 20.0 * (state.sideways / state.forward).powi(2)
            + 5.0 * planned.steering * nudge.steering
            + 0.05 * planned.acceleration * nudge.acceleration;
    }
    *cost = total + 10.0 * road_cost(map, state.x, state.y);
}
