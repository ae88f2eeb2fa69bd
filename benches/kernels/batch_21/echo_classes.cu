// What each range gate of a polarimetric weather radar sees, by fuzzy logic on its moments.

// Full membership of a fuzzy set.
constexpr int FULL = 240;
// The gates on either side over which the texture of reflectivity is taken.
constexpr int REACH = 2;

struct __align__(4) Gate {
    // In half decibels from -32 dBZ, or zero below the noise.
    unsigned char reflectivity;
    // In sixteenths of a decibel from -8 dB.
    unsigned char differential;
    // In 300ths from 0.2.
    unsigned char correlation;
    // In hundreds of metres.
    unsigned char height;
};

enum Class { CLEAR, CLUTTER, INSECTS, DRY_SNOW, WET_SNOW, GRAUPEL, RAIN, HAIL };

// Whether a class can occur so far above the melting level.
__device__ __forceinline__ bool is_possible(int kind, int above) {
    switch (kind) {
        case DRY_SNOW: return above > -2;
        case WET_SNOW: return above >= -8 && above <= 2;
        case GRAUPEL: return above > -10;
        case RAIN:
        case INSECTS: return above < 0;
        default: return true;
    }
}

__device__ __forceinline__ int membership(int a, int b, int c, int d, int value) {
    return min(max(min((value - a) * (FULL / (b - a)), (d - value) * (FULL / (d - c))), 0), FULL);
}

extern "C" __global__ void echo_classes(const Gate* __restrict__ gates, uchar2* __restrict__ verdicts, int per_ray,
                                        int melting_level, int count) {
    constexpr int WEIGHTS[4] = {5, 4, 4, 3};
    // The corners of a trapezoid for each of reflectivity, differential reflectivity, correlation and texture.
    constexpr int RULES[7][4][4] = {
        {{94, 104, 204, 224}, {64, 96, 144, 160}, {90, 120, 210, 225}, {16, 32, 80, 120}},
        {{74, 84, 104, 124}, {128, 160, 240, 256}, {30, 90, 180, 190}, {8, 16, 32, 56}},
        {{74, 84, 134, 144}, {123, 128, 133, 138}, {225, 234, 240, 243}, {-1, 4, 24, 48}},
        {{114, 124, 144, 164}, {136, 144, 160, 176}, {204, 216, 225, 235}, {-1, 4, 24, 48}},
        {{114, 134, 164, 174}, {123, 128, 144, 149}, {210, 231, 240, 243}, {-1, 4, 24, 48}},
        {{74, 84, 164, 184}, {128, 133, 168, 184}, {225, 231, 240, 243}, {-1, 4, 24, 48}},
        {{154, 164, 214, 224}, {118, 128, 140, 148}, {195, 210, 240, 243}, {-1, 4, 24, 48}},
    };
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Gate gate = gates[i];
    int best = CLEAR, best_score = 0;
    if (gate.reflectivity != 0) {
        int at = i % per_ray, texture = 0;
#pragma unroll
        for (int k = -REACH; k < REACH; k++)
            if (at + k >= 0 && at + k + 1 < per_ray)
                texture += abs(gates[i + k].reflectivity - gates[i + k + 1].reflectivity);
        int values[4] = {gate.reflectivity, gate.differential, gate.correlation, texture};
#pragma unroll
        for (int r = 0; r < 7; r++) {
            int score = 0;
#pragma unroll
            for (int k = 0; k < 4; k++)
                score += WEIGHTS[k] *
                         membership(RULES[r][k][0], RULES[r][k][1], RULES[r][k][2], RULES[r][k][3], values[k]);
            if (score > best_score && is_possible(CLUTTER + r, gate.height - melting_level)) {
                best = CLUTTER + r;
                best_score = score;
            }
        }
    }
    verdicts[i] = make_uchar2(best, best_score / 16);
}
