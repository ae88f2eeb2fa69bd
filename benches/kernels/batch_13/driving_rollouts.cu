// The cost of each noisy control sequence that a path-integral controller tries on a model of a car.

constexpr float DT = 0.025f;
constexpr int MAP_SIDE = 256;
constexpr float CELLS_PER_METRE = 4.0f;

struct __align__(8) Control {
    float steering, acceleration;
};

// An axle's distance from the centre of mass, and its tyres' coefficients in Pacejka's formula.
struct Axle {
    float arm, stiffness, shape, peak;
};

struct State {
    float x, y, heading, forward, sideways, yaw_rate;
};

struct Car {
    float mass, inertia;
    Axle front, rear;
    State state;
};

__device__ __forceinline__ float clampf(float x, float low, float high) { return fminf(fmaxf(x, low), high); }

__device__ __forceinline__ float side_force(const Axle& axle, float slip) {
    return axle.peak * sinf(axle.shape * atanf(axle.stiffness * slip));
}

__device__ __forceinline__ State advance(const Car& car, State s, Control control) {
    float front_slip = control.steering - atan2f(s.sideways + car.front.arm * s.yaw_rate, s.forward);
    float rear_slip = atan2f(car.rear.arm * s.yaw_rate - s.sideways, s.forward);
    float front = side_force(car.front, front_slip), rear = side_force(car.rear, rear_slip);
    float sin_steer, cos_steer, sine, cosine;
    sincosf(control.steering, &sin_steer, &cos_steer);
    sincosf(s.heading, &sine, &cosine);
    return {
        s.x + DT * (s.forward * cosine - s.sideways * sine),
        s.y + DT * (s.forward * sine + s.sideways * cosine),
        s.heading + DT * s.yaw_rate,
        s.forward + DT * (control.acceleration - front * sin_steer / car.mass + s.sideways * s.yaw_rate),
        s.sideways + DT * ((rear + front * cos_steer) / car.mass - s.forward * s.yaw_rate),
        s.yaw_rate + DT * (front * cos_steer * car.front.arm - rear * car.rear.arm) / car.inertia,
    };
}

__device__ __forceinline__ float road_cost(const float* __restrict__ map, float x, float y) {
    float u = clampf(x * CELLS_PER_METRE, 0.0f, MAP_SIDE - 2), v = clampf(y * CELLS_PER_METRE, 0.0f, MAP_SIDE - 2);
    int column = (int)u, row = (int)v;
    float fu = u - column, fv = v - row;
    const float* cell = map + row * MAP_SIDE + column;
    float near = cell[0] + fu * (cell[1] - cell[0]);
    float far = cell[MAP_SIDE] + fu * (cell[MAP_SIDE + 1] - cell[MAP_SIDE]);
    return near + fv * (far - near);
}

extern "C" __global__ void driving_rollouts(const Car* __restrict__ cars, const Control* __restrict__ plan,
                                            const Control* __restrict__ noise, const float* __restrict__ map,
                                            float* __restrict__ costs, float target_speed, int car_count,
                                            int horizon, int rollouts) {
    int rollout = blockIdx.x * blockDim.x + threadIdx.x;
    if (rollout >= rollouts) return;
    const Car car = cars[blockIdx.x % car_count];
    State state = car.state;
    float total = 0.0f;
    for (int step = 0; step < horizon; step++) {
        Control planned = plan[step], nudge = noise[step * rollouts + rollout];
        Control control = {clampf(planned.steering + nudge.steering, -0.4f, 0.4f),
                           clampf(planned.acceleration + nudge.acceleration, -6.0f, 3.0f)};
        state = advance(car, state, control);
        float excess = state.forward - target_speed, slide = state.sideways / state.forward;
        total += road_cost(map, state.x, state.y) + 0.1f * (excess * excess) + 20.0f * (slide * slide) +
                 5.0f * planned.steering * nudge.steering + 0.05f * planned.acceleration * nudge.acceleration;
    }
    costs[rollout] = total + 10.0f * road_cost(map, state.x, state.y);
}
