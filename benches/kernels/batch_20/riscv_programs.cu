// A reference model for testing RISC-V cores: runs random programs, a warp to each and a lane to each seed.

constexpr int LENGTH = 192;
constexpr int MEMORY_WORDS = 16;
constexpr int MOST_STEPS = 256;

enum Stop { RUNNING, END, ILLEGAL, MISALIGNED };

__device__ __forceinline__ unsigned arithmetic(unsigned function, bool is_alternate, unsigned a, unsigned b) {
    switch (function) {
    case 0: return is_alternate ? a - b : a + b;
    case 1: return a << (b & 31);
    case 2: return (int)a < (int)b;
    case 3: return a < b;
    case 4: return a ^ b;
    case 5: return is_alternate ? (unsigned)((int)a >> (b & 31)) : a >> (b & 31);
    case 6: return a | b;
    default: return a & b;
    }
}

// The memory repeats throughout the address space.
__device__ __forceinline__ Stop step(const unsigned* __restrict__ program, unsigned& pc, unsigned* registers,
                                     unsigned* memory) {
    if (pc / 4 >= LENGTH) return END;
    unsigned code = program[pc / 4];
    unsigned target = code >> 7 & 31, function = code >> 12 & 7;
    bool is_alternate = code >> 30 & 1;
    unsigned a = registers[code >> 15 & 31], b = registers[code >> 20 & 31];
    unsigned immediate = (int)code >> 20;

    unsigned advance = 4, value = 0;
    switch (code & 127) {
    case 0x37: value = code & ~0xfffu; break;
    case 0x13: value = arithmetic(function, function == 5 && is_alternate, a, immediate); break;
    case 0x33:
        if (!(code >> 25 & 1)) value = arithmetic(function, is_alternate, a, b);
        else if (function == 0) value = a * b;
        else if (function == 3) value = __umulhi(a, b);
        else if (function == 5) value = b ? a / b : 0xffffffffu;
        else if (function == 7) value = b ? a % b : a;
        else return ILLEGAL;
        break;
    case 0x03: {
        if (function != 2) return ILLEGAL;
        unsigned address = a + immediate;
        if (address % 4) return MISALIGNED;
        value = memory[address / 4 % MEMORY_WORDS];
        break;
    }
    case 0x23: {
        if (function != 2) return ILLEGAL;
        unsigned address = a + ((immediate & ~31u) | target);
        if (address % 4) return MISALIGNED;
        memory[address / 4 % MEMORY_WORDS] = b;
        target = 0;
        break;
    }
    case 0x63: {
        if (function / 2 == 1) return ILLEGAL;
        bool holds = function / 2 == 0 ? a == b : function / 2 == 2 ? (int)a < (int)b : a < b;
        if (holds != (function & 1))
            advance = (immediate & ~0x7ffu) << 1 | (code >> 7 & 1) << 11 | (code >> 25 & 63) << 5 | (code >> 8 & 15) << 1;
        target = 0;
        break;
    }
    default: return ILLEGAL;
    }
    if (target != 0) registers[target] = value;
    pc += advance;
    return RUNNING;
}

// Gives a hash of the final state, and why and where the program stopped.
extern "C" __global__ void riscv_programs(const unsigned* __restrict__ programs, const unsigned* __restrict__ seeds,
                                          uint2* __restrict__ signatures, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const unsigned* program = programs + i / 32 * LENGTH;
    unsigned state = seeds[i];
    auto random = [&] {
        state = state * 1664525u + 1013904223u;
        return state ^ state >> 16;
    };
    unsigned pc = 0, registers[32], memory[MEMORY_WORDS];
    registers[0] = 0;
#pragma unroll
    for (int k = 1; k < 32; k++) registers[k] = random();
#pragma unroll
    for (int k = 0; k < MEMORY_WORDS; k++) memory[k] = random();

    Stop stop = RUNNING;
    for (int n = 0; n < MOST_STEPS && stop == RUNNING; n++) stop = step(program, pc, registers, memory);
    unsigned hash = 0x811c9dc5u;
#pragma unroll
    for (int k = 0; k < 32; k++) hash = (hash ^ registers[k]) * 0x01000193u;
#pragma unroll
    for (int k = 0; k < MEMORY_WORDS; k++) hash = (hash ^ memory[k]) * 0x01000193u;
    signatures[i] = make_uint2(hash, pc << 2 | stop);
}
