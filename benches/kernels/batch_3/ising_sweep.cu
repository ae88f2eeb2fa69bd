// A Metropolis update of one colour of a checkerboard Ising lattice, with sixteen four-bit spins to a word.
using u64 = unsigned long long;
constexpr int SPINS = 16, BITS = 4;

static __device__ __forceinline__ uint4 philox(uint4 c, uint2 key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        u64 a = u64(c.x) * 0xd2511f53u, b = u64(c.z) * 0xcd9e8d57u;
        c = make_uint4(unsigned(b >> 32) ^ c.y ^ key.x, unsigned(b), unsigned(a >> 32) ^ c.w ^ key.y, unsigned(a));
        key.x += 0x9e3779b9u;
        key.y += 0xbb67ae85u;
    }
    return c;
}

static __device__ __forceinline__ int before(int i, int n) { return i == 0 ? n - 1 : i - 1; }
static __device__ __forceinline__ int after(int i, int n) { return i + 1 == n ? 0 : i + 1; }

extern "C" __global__ void ising_sweep(const u64 *__restrict__ own, const u64 *__restrict__ other,
                                       const unsigned *__restrict__ acceptance, u64 *__restrict__ out, int width,
                                       int height, unsigned seed, unsigned sweep) {
    __shared__ unsigned table[2][5];
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    if (t < 10) table[t / 5][t % 5] = acceptance[t];
    __syncthreads();
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    int at = y * width + x;
    u64 level = other[at];
    u64 side = y % 2 == 0 ? level << BITS | other[y * width + before(x, width)] >> (64 - BITS)
                          : level >> BITS | other[y * width + after(x, width)] << (64 - BITS);
    u64 sums = level + side + other[before(y, height) * width + x] + other[after(y, height) * width + x];

    u64 spins = own[at], flips = 0;
#pragma unroll
    for (int group = 0; group < SPINS / 4; group++) {
        uint4 r = philox(make_uint4(x, y, group, sweep), make_uint2(seed, 0));
        const unsigned draws[4] = {r.x, r.y, r.z, r.w};
#pragma unroll
        for (int i = 0; i < 4; i++) {
            int shift = (4 * group + i) * BITS;
            if (draws[i] <= table[int(spins >> shift) & 1][int(sums >> shift) & 7]) flips |= 1ull << shift;
        }
    }
    out[at] = spins ^ flips;
}
