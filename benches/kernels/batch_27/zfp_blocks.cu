// Fixed-rate compression of a field of floats, in the manner of ZFP. A thread turns a block of 4 x 4 x 4 numbers
// into 512 bits: a common exponent, a decorrelating transform, and bit planes coded by group tests.

typedef unsigned long long u64;

constexpr int WORDS = 8;
constexpr unsigned NEGABINARY = 0xaaaaaaaau;

// The coefficients from the smoothest to the roughest.
__device__ constexpr int ORDER[64] = {
    0, 1, 4, 16, 5, 17, 20, 2, 8, 32, 21, 6, 9, 18, 24, 33,
    36, 3, 12, 48, 22, 25, 37, 10, 34, 40, 7, 13, 19, 28, 49, 52,
    26, 38, 41, 23, 29, 53, 11, 14, 35, 44, 50, 56, 42, 27, 30, 39,
    45, 54, 57, 15, 51, 60, 43, 46, 58, 31, 55, 61, 47, 59, 62, 63,
};

struct BitWriter {
    u64* words;
    unsigned written;
    u64 pending;

    __device__ unsigned room() const { return 64 * WORDS - written; }

    // Appends the low `count` bits of `bits`, of which no others may be set.
    __device__ void put(u64 bits, unsigned count) {
        const unsigned used = written % 64;
        pending |= bits << used;
        if (used + count >= 64) {
            words[written / 64] = pending;
            pending = used ? bits >> (64 - used) : 0;
        }
        written += count;
    }

    __device__ bool put_bit(bool bit) {
        put(bit, 1);
        return bit;
    }

    __device__ void finish() {
        for (int k = written / 64; k < WORDS; k++, pending = 0) words[k] = pending;
    }
};

template <int STRIDE>
__device__ __forceinline__ void lift(int* p) {
    int x = p[0], y = p[STRIDE], z = p[2 * STRIDE], w = p[3 * STRIDE];
    x = (x + w) >> 1, w -= x;
    z = (z + y) >> 1, y -= z;
    x = (x + z) >> 1, z -= x;
    w = (w + y) >> 1, y -= w;
    w += y >> 1, y -= w >> 1;
    p[0] = x, p[STRIDE] = y, p[2 * STRIDE] = z, p[3 * STRIDE] = w;
}

__device__ __forceinline__ void encode_planes(const unsigned (&coefficients)[64], BitWriter& writer) {
    unsigned significant = 0;
    for (int bit = 31; bit >= 0 && writer.room(); bit--) {
        u64 plane = 0;
#pragma unroll
        for (int k = 0; k < 64; k++) plane |= (u64)((coefficients[k] >> bit) & 1) << k;
        const unsigned verbatim = min(significant, writer.room());
        writer.put(verbatim < 64 ? plane & ~(~0ull << verbatim) : plane, verbatim);
        u64 rest = verbatim < 64 ? plane >> verbatim : 0;
        for (; significant < 64 && writer.room() && writer.put_bit(rest != 0); rest >>= 1, significant++) {
            while (significant < 63 && writer.room() && !writer.put_bit(rest & 1)) rest >>= 1, significant++;
        }
    }
}

// The width and the height are multiples of 4.
extern "C" __global__ void zfp_blocks(const float* __restrict__ field, u64* __restrict__ stream, int width,
                                      int height, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const int across = width / 4, down = height / 4;
    const int x = 4 * (i % across), y = 4 * (i / across % down), z = 4 * (i / across / down);
    float values[64], largest = 0.0f;
#pragma unroll
    for (int row = 0; row < 16; row++) {
        const float* start = field + ((z + row / 4) * height + y + row % 4) * width + x;
#pragma unroll
        for (int k = 0; k < 4; k++) values[4 * row + k] = start[k];
    }
#pragma unroll
    for (int k = 0; k < 64; k++) largest = fmaxf(largest, fabsf(values[k]));

    BitWriter writer = {stream + i * WORDS, 0, 0};
    if (writer.put_bit(largest > 0.0f)) {
        int exponent;
        frexpf(largest, &exponent);
        exponent = max(exponent, -96);
        writer.put(exponent + 127, 8);
        const float scale = ldexpf(1.0f, 30 - exponent);
        int block[64];
#pragma unroll
        for (int k = 0; k < 64; k++) block[k] = (int)(values[k] * scale);
#pragma unroll
        for (int line = 0; line < 16; line++) lift<1>(block + 4 * line);
#pragma unroll
        for (int line = 0; line < 16; line++) lift<4>(block + 16 * (line / 4) + line % 4);
#pragma unroll
        for (int line = 0; line < 16; line++) lift<16>(block + line);
        unsigned coefficients[64];
#pragma unroll
        for (int k = 0; k < 64; k++) coefficients[k] = ((unsigned)block[ORDER[k]] + NEGABINARY) ^ NEGABINARY;
        encode_planes(coefficients, writer);
    }
    writer.finish();
}
