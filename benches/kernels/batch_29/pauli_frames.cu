// Samples a noisy quantum error-correcting circuit by tracking the Pauli error on each qubit. A thread runs 32 shots,
// one in each bit, and records which measurements differ from those of a run without noise.

constexpr int MAX_QUBITS = 64;

// A gate is its kind, then its qubits, then for noise a rarity: noise strikes one shot in 2^rarity.
enum Kind { HADAMARD, PHASE, CNOT, DEPOLARISE, DEPOLARISE_PAIR, MEASURE_AND_RESET };

struct __align__(8) Frame {
    unsigned x, z;
};

struct Xoshiro {
    unsigned s[4];

    __device__ __forceinline__ Xoshiro(unsigned seed, unsigned stream) {
#pragma unroll
        for (int k = 0; k < 4; k++) {
            unsigned x = (4 * stream + k) * 0x9e3779b9u ^ seed;
            x = (x ^ x >> 16) * 0x85ebca6bu;
            x = (x ^ x >> 13) * 0xc2b2ae35u;
            s[k] = x ^ x >> 16;
        }
    }

    __device__ __forceinline__ unsigned word() {
        const unsigned a = s[0], b = s[1], c = s[2], d = s[3];
        s[0] = a ^ b ^ d;
        s[1] = a ^ b ^ c;
        s[2] = a ^ c ^ b << 9;
        s[3] = __funnelshift_l(b ^ d, b ^ d, 11);
        return __funnelshift_l(a + d, a + d, 7) + a;
    }

    // The shots that noise strikes.
    __device__ __forceinline__ unsigned strikes(int rarity) {
        unsigned shots = ~0u;
        for (int n = 0; n < rarity && shots; n++) shots &= word();
        return shots;
    }
};

__device__ __forceinline__ void scramble(Frame& frame, unsigned shots, Xoshiro& random) {
    frame.x ^= shots & random.word();
    frame.z ^= shots & random.word();
}

// `records` has a row of `batches` words for each measurement.
extern "C" __global__ void pauli_frames(const uchar4* __restrict__ circuit, int gates, unsigned* __restrict__ records,
                                        int qubits, int batches, unsigned seed) {
    const int batch = blockIdx.x * blockDim.x + threadIdx.x;
    if (batch >= batches) return;
    Xoshiro random(seed, batch);
    Frame frames[MAX_QUBITS];
    for (int q = 0; q < qubits; q++) frames[q] = {0, random.word()};

    unsigned* record = records + batch;
    for (int g = 0; g < gates; g++) {
        const uchar4 gate = circuit[g];
        Frame& frame = frames[gate.y];
        switch (gate.x) {
        case HADAMARD:
            frame = {frame.z, frame.x};
            break;
        case PHASE:
            frame.z ^= frame.x;
            break;
        case CNOT:
            frames[gate.z].x ^= frame.x;
            frame.z ^= frames[gate.z].z;
            break;
        case DEPOLARISE:
            if (const unsigned shots = random.strikes(gate.z)) scramble(frame, shots, random);
            break;
        case DEPOLARISE_PAIR:
            if (const unsigned shots = random.strikes(gate.w)) {
                scramble(frame, shots, random);
                scramble(frames[gate.z], shots, random);
            }
            break;
        case MEASURE_AND_RESET: {
            const unsigned flipped = frame.x;
            frame = {0, random.word()};
            *record = flipped ^ random.strikes(gate.z);
            record += batches;
            break;
        }
        }
    }
}
