// A run of quantum gates on eleven qubits of a state vector. A block holds their amplitudes in shared memory.

constexpr int THREADS = 256;
// The gates act on the lowest qubits, and on a window of higher ones.
constexpr int LOW = 5, WINDOW = 6, TILE = 1 << (LOW + WINDOW);

enum Kind { SINGLE, CONTROLLED, PHASE, SWAP };

// Qubits are numbered within the tile. Of two, the first is the control.
struct Gate {
    Kind kind;
    int2 qubits;
    float2 matrix[4];
};

__device__ __forceinline__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }

__device__ __forceinline__ float2 operator*(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ __forceinline__ int insert_zero(int index, int bit) {
    return ((index >> bit) << (bit + 1)) | (index & ((1 << bit) - 1));
}

// The nth index in which both qubits are zero.
__device__ __forceinline__ int quartet(int n, int2 qubits) {
    return insert_zero(insert_zero(n, min(qubits.x, qubits.y)), max(qubits.x, qubits.y));
}

__device__ __forceinline__ void rotate(float2 *amplitudes, int zero, int target, const float2 (&matrix)[4]) {
    int one = zero | (1 << target);
    float2 a = amplitudes[zero], b = amplitudes[one];
    amplitudes[zero] = matrix[0] * a + matrix[1] * b;
    amplitudes[one] = matrix[2] * a + matrix[3] * b;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    qubit_gates(const float2 *__restrict__ state, const Gate *__restrict__ gates, float2 *__restrict__ next,
                int window_start, int gate_count) {
    __shared__ float2 amplitudes[TILE];
    int t = threadIdx.x, block = blockIdx.x, skipped = window_start - LOW;
    int base = ((block & ((1 << skipped) - 1)) << LOW) | ((block >> skipped) << (window_start + WINDOW));
    auto place = [=](int i) { return base | (i & ((1 << LOW) - 1)) | ((i >> LOW) << window_start); };

#pragma unroll
    for (int k = 0; k < TILE; k += THREADS) amplitudes[t + k] = state[place(t + k)];
    __syncthreads();

    for (int g = 0; g < gate_count; g++) {
        const Gate gate = gates[g];
        int first = gate.qubits.x, second = gate.qubits.y;
        switch (gate.kind) {
        case SINGLE:
#pragma unroll
            for (int k = 0; k < TILE / 2; k += THREADS)
                rotate(amplitudes, insert_zero(t + k, first), first, gate.matrix);
            break;
        case CONTROLLED:
#pragma unroll
            for (int k = 0; k < TILE / 4; k += THREADS)
                rotate(amplitudes, quartet(t + k, gate.qubits) | (1 << first), second, gate.matrix);
            break;
        case PHASE:
#pragma unroll
            for (int k = 0; k < TILE / 4; k += THREADS) {
                int both = quartet(t + k, gate.qubits) | (1 << first) | (1 << second);
                amplitudes[both] = amplitudes[both] * gate.matrix[0];
            }
            break;
        case SWAP:
#pragma unroll
            for (int k = 0; k < TILE / 4; k += THREADS) {
                int i = quartet(t + k, gate.qubits), a = i | (1 << first), b = i | (1 << second);
                float2 kept = amplitudes[a];
                amplitudes[a] = amplitudes[b];
                amplitudes[b] = kept;
            }
            break;
        }
        __syncthreads();
    }

#pragma unroll
    for (int k = 0; k < TILE; k += THREADS) next[place(t + k)] = amplitudes[t + k];
}
