// Chip testing: the first test pattern that exposes each stuck-at fault of a levelised netlist.

constexpr int THREADS = 128;
constexpr int INPUTS = 256;
constexpr int MAX_NETS = 4608;
constexpr unsigned UNDETECTED = 0xffffffffu;

enum Kind : unsigned short { NOT, AND, OR, NAND, NOR, XOR, MUX, AND_OR_INVERT };

// Gate `g` drives net `INPUTS + g`.
struct __align__(8) Gate {
    Kind kind;
    unsigned short pins[3];
};

__device__ __forceinline__ unsigned evaluate(Gate gate, const unsigned *nets) {
    unsigned a = nets[gate.pins[0]];
    switch (gate.kind) {
    case NOT: return ~a;
    case AND: return a & nets[gate.pins[1]];
    case OR: return a | nets[gate.pins[1]];
    case NAND: return ~(a & nets[gate.pins[1]]);
    case NOR: return ~(a | nets[gate.pins[1]]);
    case XOR: return a ^ nets[gate.pins[1]];
    case MUX: return (a & nets[gate.pins[1]]) | (~a & nets[gate.pins[2]]);
    default: return ~((a & nets[gate.pins[1]]) | nets[gate.pins[2]]);
    }
}

// Block `2 * net + value` holds `net` at `value`. `responses` are those of a good chip at the `observed` nets.
extern "C" __global__ void __launch_bounds__(THREADS)
    fault_simulation(const Gate *__restrict__ gates, const int *__restrict__ level_starts,
                     const unsigned *__restrict__ patterns, const int *__restrict__ observed,
                     const unsigned *__restrict__ responses, unsigned *__restrict__ first_detection, int levels,
                     int words, int observed_count) {
    // Each net's value under 32 patterns.
    __shared__ unsigned nets[MAX_NETS];
    __shared__ unsigned partials[THREADS / 32];
    int t = threadIdx.x, fault = blockIdx.x;
    int faulty_net = fault >> 1;
    unsigned stuck = fault & 1 ? 0xffffffffu : 0u;

    unsigned detection = UNDETECTED;
    for (int word = 0; word < words; word++) {
#pragma unroll
        for (int net = t; net < INPUTS; net += THREADS) {
            unsigned value = patterns[word * INPUTS + net];
            nets[net] = net == faulty_net ? stuck : value;
        }
        __syncthreads();
        for (int level = 0; level < levels; level++) {
            int end = level_starts[level + 1];
            for (int g = level_starts[level] + t; g < end; g += THREADS) {
                unsigned value = evaluate(gates[g], nets);
                nets[INPUTS + g] = INPUTS + g == faulty_net ? stuck : value;
            }
            __syncthreads();
        }
        unsigned wrong = 0;
        for (int i = t; i < observed_count; i += THREADS)
            wrong |= nets[observed[i]] ^ responses[word * observed_count + i];
#pragma unroll
        for (int offset = 16; offset > 0; offset >>= 1) wrong |= __shfl_xor_sync(0xffffffffu, wrong, offset);
        if (t % 32 == 0) partials[t / 32] = wrong;
        __syncthreads();
#pragma unroll
        for (int warp = 0; warp < THREADS / 32; warp++) wrong |= partials[warp];
        if (wrong != 0) {
            detection = 32 * word + __ffs(wrong) - 1;
            break;
        }
    }
    if (t == 0) first_detection[fault] = detection;
}
