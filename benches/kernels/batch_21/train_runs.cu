// The shortest running time of each train over each railway route, and the energy that the run takes.

constexpr int MAX_SECTIONS = 48;
constexpr int STEPS = 8;
constexpr float GRAVITY = 9.81f;
// The speed, in metres a second, at which a train counts as stopped.
constexpr float CRAWL = 1.0f;

struct Section {
    float length, gradient, speed_limit;
    // The seconds spent at a station at its end, or zero.
    float dwell;
};

struct Train {
    float mass, power, starting_effort, braking, top_speed;
    // The coefficients of Davis's formula for running resistance.
    float a, b, c;
    float regeneration;
};

extern "C" __global__ void train_runs(const Section* __restrict__ sections, const int* __restrict__ starts,
                                      const Train* __restrict__ trains, float2* __restrict__ runs, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x, route = blockIdx.y;
    if (index >= count) return;
    const Train train = trains[index];
    const Section* line = sections + starts[route];
    int length = starts[route + 1] - starts[route];

    // Backwards, the square of the highest speed at the end of each section that leaves room to brake.
    float exits[MAX_SECTIONS];
    float allowed = CRAWL * CRAWL;
    for (int s = length - 1; s >= 0; s--) {
        const Section section = line[s];
        float limit = fminf(section.speed_limit, train.top_speed);
        float exit = exits[s] = section.dwell > 0.0f ? CRAWL * CRAWL : allowed;
        allowed = fminf(limit * limit, exit + 2.0f * (train.braking + GRAVITY * section.gradient) * section.length);
    }

    float speed = CRAWL, seconds = 0.0f, joules = 0.0f;
    for (int s = 0; s < length; s++) {
        const Section section = line[s];
        float limit = fminf(section.speed_limit, train.top_speed), exit = exits[s];
        float deceleration = train.braking + GRAVITY * section.gradient;
        float step = section.length / STEPS;
        float climb = train.mass * GRAVITY * section.gradient, reach = 2.0f * step / train.mass;
#pragma unroll
        for (int left = STEPS - 1; left >= 0; left--) {
            float drag = train.a + speed * (train.b + speed * train.c) + climb;
            float flat_out = speed * speed + reach * (fminf(train.starting_effort, train.power / speed) - drag);
            float braked = exit + 2.0f * deceleration * step * left;
            float squared = fmaxf(fminf(fminf(flat_out, braked), limit * limit), CRAWL * CRAWL);
            float work = 0.5f * train.mass * (squared - speed * speed) + drag * step;
            joules += work > 0.0f ? work : train.regeneration * work;
            float next = sqrtf(squared);
            seconds += 2.0f * step / (speed + next);
            speed = next;
        }
        seconds += section.dwell;
    }
    runs[route * count + index] = make_float2(seconds, joules / 3.6e6f);
}
