// Counts the blood cells in each gate of a flow cytometer's panel, after undoing the spill between its dyes.

constexpr int CHANNELS = 8;
constexpr int MAX_GATES = 32;
// The compensation matrix has this many bits of fraction.
constexpr int FRACTION = 12;
// The table of the display scale starts this far below zero, and has an entry for each 16 counts.
constexpr int FLOOR = 4096;

struct __align__(16) Event {
    unsigned short raw[CHANNELS];
};

struct Vertex {
    int x, y;
};

enum Shape : int { ABOVE, RECTANGLE, POLYGON };

struct Gate {
    // A bit for each earlier gate that a cell must be in.
    unsigned parents;
    int axes[2];
    Shape shape;
    union {
        int level;
        struct { Vertex low, high; } box;
        struct { int first, count; } outline;
    };
};

__device__ __forceinline__ bool contains(const Gate& gate, int x, int y, const Vertex* __restrict__ vertices) {
    if (gate.shape == ABOVE) return x >= gate.level;
    if (gate.shape == RECTANGLE) {
        return x >= gate.box.low.x && x < gate.box.high.x && y >= gate.box.low.y && y < gate.box.high.y;
    }
    // The outline ends where it starts.
    const Vertex* outline = vertices + gate.outline.first;
    bool inside = false;
    Vertex a = outline[0];
    for (int i = 1; i < gate.outline.count; i++) {
        Vertex b = outline[i];
        inside ^= (a.y > y) != (b.y > y) && ((x - a.x) * (b.y - a.y) < (b.x - a.x) * (y - a.y)) == (b.y > a.y);
        a = b;
    }
    return inside;
}

// Each row of blocks takes one tube of `per_tube` events.
extern "C" __global__ void __launch_bounds__(256)
cytometry_gates(const Event* __restrict__ events, const int* __restrict__ compensation,
                const unsigned short* __restrict__ scale, const Gate* __restrict__ gates,
                const Vertex* __restrict__ vertices, unsigned* __restrict__ populations, int per_tube,
                int gate_count) {
    __shared__ unsigned counts[MAX_GATES];
    int t = threadIdx.x, tube = blockIdx.y;
    if (t < MAX_GATES) counts[t] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < per_tube; i += gridDim.x * blockDim.x) {
        const Event event = events[tube * per_tube + i];
        int shown[CHANNELS];
#pragma unroll
        for (int dye = 0; dye < CHANNELS; dye++) {
            int sum = 0;
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) sum += compensation[dye * CHANNELS + c] * event.raw[c];
            shown[dye] = scale[min(max((sum >> FRACTION) + FLOOR, 0), 65535) >> 4];
        }
        unsigned inside = 0;
        for (int index = 0; index < gate_count; index++) {
            const Gate& gate = gates[index];
            if ((inside & gate.parents) == gate.parents &&
                contains(gate, shown[gate.axes[0]], shown[gate.axes[1]], vertices)) {
                inside |= 1u << index;
                atomicAdd(&counts[index], 1);
            }
        }
    }
    __syncthreads();

    if (t < gate_count) atomicAdd(&populations[tube * gate_count + t], counts[t]);
}
