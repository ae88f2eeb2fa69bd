// JPEG's integer cosine transform of each 8 by 8 block of a plane, quantised and in zigzag order.

constexpr int STRIP = 32;

// The transform of Loeffler, Ligtenberg and Moschytz, with 13 fractional bits, of which SHIFT are dropped.
template <int SHIFT> __device__ __forceinline__ void transform(int (&x)[8]) {
    int s0 = x[0] + x[7], s1 = x[1] + x[6], s2 = x[2] + x[5], s3 = x[3] + x[4];
    int d7 = x[0] - x[7], d6 = x[1] - x[6], d5 = x[2] - x[5], d4 = x[3] - x[4];
    int outer = s0 + s3, inner = s1 + s2, wide = s0 - s3, narrow = s1 - s2;
    int even = (wide + narrow) * 4433;
    int odd = (d4 + d5 + d6 + d7) * 9633;
    int z1 = (d4 + d7) * -7373, z2 = (d5 + d6) * -20995;
    int z3 = odd - (d4 + d6) * 16069, z4 = odd - (d5 + d7) * 3196;
    x[0] = (outer + inner) * 8192;
    x[1] = d7 * 12299 + z1 + z4;
    x[2] = even + wide * 6270;
    x[3] = d6 * 25172 + z2 + z3;
    x[4] = (outer - inner) * 8192;
    x[5] = d5 * 16819 + z2 + z4;
    x[6] = even - narrow * 15137;
    x[7] = d4 * 2446 + z1 + z3;
#pragma unroll
    for (int i = 0; i < 8; i++) x[i] = (x[i] + (1 << (SHIFT - 1))) >> SHIFT;
}

__device__ __forceinline__ short quantise(int value, unsigned step) {
    int level = ((unsigned)abs(value) + step / 2) / step;
    return value < 0 ? -level : level;
}

extern "C" __global__ void __launch_bounds__(256)
jpeg_quantise(const unsigned char* __restrict__ plane, const unsigned char* __restrict__ steps,
              const unsigned char* __restrict__ zigzag, short* __restrict__ levels, int width) {
    __shared__ int rows[8][8][STRIP];
    __shared__ short ordered[STRIP][66];
    int block = threadIdx.x, line = threadIdx.y;
    int first = blockIdx.x * STRIP, band = blockIdx.y;
    int across = width / 8;
    int blocks = min(STRIP, across - first);
    int x[8];

    if (block < blocks) {
        uint2 pixels = *reinterpret_cast<const uint2*>(plane + (band * 8 + line) * width + (first + block) * 8);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            x[i] = (int)(pixels.x >> 8 * i & 255) - 128;
            x[i + 4] = (int)(pixels.y >> 8 * i & 255) - 128;
        }
        transform<11>(x);
#pragma unroll
        for (int i = 0; i < 8; i++) rows[line][i][block] = x[i];
    }
    __syncthreads();

    if (block < blocks) {
#pragma unroll
        for (int row = 0; row < 8; row++) x[row] = rows[row][line][block];
        transform<15>(x);
#pragma unroll
        for (int row = 0; row < 8; row++) {
            int place = row * 8 + line;
            ordered[block][zigzag[place]] = quantise(x[row], 8 * steps[place]);
        }
    }
    __syncthreads();

    short* strip = levels + (band * across + first) * 64;
    for (int i = line * STRIP + block; i < blocks * 64; i += 8 * STRIP) strip[i] = ordered[i >> 6][i & 63];
}
