// One level of static timing analysis: the latest arrival and worst slew at each gate, from a cell library's tables.

constexpr int POINTS = 7;

enum Sense : int { POSITIVE, NEGATIVE, BOTH };

// A path through a cell. Its tables are by output edge, input slew and load.
struct TimingArc {
    Sense sense;
    float slews[POINTS], loads[POINTS];
    float delay[2][POINTS][POINTS], transition[2][POINTS][POINTS];
};

struct Pin {
    int net, arc;
    float wire_delay;
};

struct Gate {
    int first_pin, pins;
    float load;
};

// An interval of an axis, and how far along it a value is. The outer intervals extrapolate.
struct Place {
    int index;
    float fraction;
};

__device__ __forceinline__ Place place_on(const float* __restrict__ axis, float value) {
    int index = 0;
#pragma unroll
    for (int k = 1; k < POINTS - 1; k++) index += axis[k] <= value;
    return {index, (value - axis[index]) / (axis[index + 1] - axis[index])};
}

__device__ __forceinline__ float blend(float low, float high, float fraction) {
    return low + (high - low) * fraction;
}

__device__ __forceinline__ float look_up(const float (&table)[POINTS][POINTS], Place slew, Place load) {
    int r = slew.index, c = load.index;
    return blend(blend(table[r][c], table[r][c + 1], load.fraction),
                 blend(table[r + 1][c], table[r + 1][c + 1], load.fraction), slew.fraction);
}

// A net is the arrival and slew of its rise, then of its fall.
extern "C" __global__ void gate_timing(const Gate* __restrict__ gates, const Pin* __restrict__ pins,
                                       const TimingArc* __restrict__ library, const float4* __restrict__ nets,
                                       float4* __restrict__ outputs, int gate_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= gate_count) return;
    const Gate gate = gates[i];
    float arrival[2] = {0.0f, 0.0f}, worst_slew[2] = {0.0f, 0.0f};
    for (int p = 0; p < gate.pins; p++) {
        const Pin pin = pins[gate.first_pin + p];
        const TimingArc& arc = library[pin.arc];
        float4 net = nets[pin.net];
        Sense sense = arc.sense;
        Place load = place_on(arc.loads, gate.load);
        float spread = 2.2f * pin.wire_delay;
#pragma unroll
        for (int from = 0; from < 2; from++) {
            float in_arrival = from ? net.z : net.x, in_slew = from ? net.w : net.y;
            Place slew = place_on(arc.slews, sqrtf(in_slew * in_slew + spread * spread));
#pragma unroll
            for (int to = 0; to < 2; to++) {
                if (sense == (from == to ? NEGATIVE : POSITIVE)) continue;
                arrival[to] = fmaxf(arrival[to], in_arrival + pin.wire_delay + look_up(arc.delay[to], slew, load));
                worst_slew[to] = fmaxf(worst_slew[to], look_up(arc.transition[to], slew, load));
            }
        }
    }
    outputs[i] = make_float4(arrival[0], worst_slew[0], arrival[1], worst_slew[1]);
}
