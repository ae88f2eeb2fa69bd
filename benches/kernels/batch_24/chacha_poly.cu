// Encrypts and authenticates a tunnel's packets with ChaCha20-Poly1305, with a thread for each packet.

typedef unsigned long long u64;

constexpr unsigned LIMB = (1u << 26) - 1;

struct __align__(16) Packet {
    int start;
    unsigned short blocks, session;
    u64 nonce;
};

__device__ __forceinline__ unsigned rotl(unsigned x, int n) { return __funnelshift_l(x, x, n); }

__device__ __forceinline__ void quarter_round(unsigned &a, unsigned &b, unsigned &c, unsigned &d) {
    a += b, d = rotl(d ^ a, 16), c += d, b = rotl(b ^ c, 12);
    a += b, d = rotl(d ^ a, 8), c += d, b = rotl(b ^ c, 7);
}

__device__ __forceinline__ void chacha(const unsigned (&state)[16], unsigned (&x)[16]) {
#pragma unroll
    for (int i = 0; i < 16; i++) x[i] = state[i];
#pragma unroll
    for (int round = 0; round < 10; round++) {
#pragma unroll
        for (int i = 0; i < 4; i++) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma unroll
        for (int i = 0; i < 4; i++) quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
#pragma unroll
    for (int i = 0; i < 16; i++) x[i] += state[i];
}

__device__ __forceinline__ void limbs(uint4 v, unsigned (&h)[5]) {
    h[0] = v.x & LIMB, h[1] = (v.x >> 26 | v.y << 6) & LIMB, h[2] = (v.y >> 20 | v.z << 12) & LIMB;
    h[3] = (v.z >> 14 | v.w << 18) & LIMB, h[4] = v.w >> 8;
}

// Numbers modulo 2^130 - 5 are five limbs of 26 bits.
__device__ __forceinline__ void update(unsigned (&sum)[5], const unsigned (&r)[5], uint4 block) {
    unsigned h[5];
    limbs(block, h);
    h[4] |= 1u << 24;
#pragma unroll
    for (int i = 0; i < 5; i++) h[i] += sum[i];
    u64 carry = 0;
#pragma unroll
    for (int i = 0; i < 5; i++) {
#pragma unroll
        for (int j = 0; j < 5; j++) carry += (u64)h[j] * (j <= i ? r[i - j] : 5 * r[5 + i - j]);
        sum[i] = (unsigned)carry & LIMB;
        carry >>= 26;
    }
    sum[0] += 5 * (unsigned)carry;
    sum[1] += sum[0] >> 26;
    sum[0] &= LIMB;
}

extern "C" __global__ void __launch_bounds__(128)
chacha_poly(const Packet *__restrict__ packets, const unsigned *__restrict__ keys, const uint4 *__restrict__ plain,
            uint4 *__restrict__ sealed, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Packet packet = packets[index];
    const int blocks = packet.blocks;
    const uint4 *input = plain + packet.start;
    uint4 *output = sealed + packet.start + index;

    unsigned state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16], r[5], sum[5] = {};
#pragma unroll
    for (int i = 0; i < 8; i++) state[4 + i] = keys[8 * packet.session + i];
    state[14] = (unsigned)packet.nonce, state[15] = (unsigned)(packet.nonce >> 32);
    chacha(state, x);
    limbs(make_uint4(x[0] & 0x0fffffff, x[1] & 0x0ffffffc, x[2] & 0x0ffffffc, x[3] & 0x0ffffffc), r);
    unsigned tag[4] = {x[4], x[5], x[6], x[7]};

    for (int first = 0; first < blocks; first += 4) {
        state[12]++;
        chacha(state, x);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (first + i < blocks) {
                uint4 v = input[first + i];
                v.x ^= x[4 * i], v.y ^= x[4 * i + 1], v.z ^= x[4 * i + 2], v.w ^= x[4 * i + 3];
                output[first + i] = v;
                update(sum, r, v);
            }
        }
    }
    update(sum, r, make_uint4(0, 0, 16 * blocks, 0));

    // Adding 5 carries into bit 130 just if the sum is not yet reduced.
    unsigned excess = 5;
#pragma unroll
    for (int i = 0; i < 5; i++) excess = (excess + sum[i]) >> 26;
    u64 total = sum[0] + 5 * excess;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        total += ((u64)sum[i + 1] << (26 - 6 * i)) + tag[i];
        tag[i] = (unsigned)total;
        total >>= 32;
    }
    output[blocks] = make_uint4(tag[0], tag[1], tag[2], tag[3]);
}
