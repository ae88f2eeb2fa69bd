// AES-256 in counter mode, with one T-table that has a copy in each bank of shared memory.
constexpr int ROUNDS = 14, BANKS = 32;

__device__ __forceinline__ unsigned rotate(unsigned x, int bits) { return __funnelshift_l(x, x, bits); }

extern "C" __global__ void aes256_ctr(const uint4 *__restrict__ plain, const unsigned *__restrict__ table,
                                      const unsigned *__restrict__ round_keys, uint4 *__restrict__ cipher,
                                      unsigned nonce0, unsigned nonce1, unsigned nonce2, int n) {
    __shared__ unsigned t[256][BANKS], keys[4 * (ROUNDS + 1)];
    for (unsigned k = threadIdx.x; k < 256 * BANKS; k += blockDim.x) t[k / BANKS][k % BANKS] = table[k / BANKS];
    if (threadIdx.x < 4 * (ROUNDS + 1)) keys[threadIdx.x] = round_keys[threadIdx.x];
    __syncthreads();

    int bank = threadIdx.x % BANKS;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned s[4] = {nonce0 ^ keys[0], nonce1 ^ keys[1], nonce2 ^ keys[2], __byte_perm(i, 0, 0x0123) ^ keys[3]};
        unsigned next[4];
#pragma unroll
        for (int round = 1; round < ROUNDS; round++) {
#pragma unroll
            for (int c = 0; c < 4; c++)
                next[c] = t[s[c] & 255][bank] ^ rotate(t[s[(c + 1) % 4] >> 8 & 255][bank], 8) ^
                          rotate(t[s[(c + 2) % 4] >> 16 & 255][bank], 16) ^
                          rotate(t[s[(c + 3) % 4] >> 24][bank], 24);
#pragma unroll
            for (int c = 0; c < 4; c++) s[c] = next[c] ^ keys[4 * round + c];
        }
        // An entry's second byte is the S-box's.
#pragma unroll
        for (int c = 0; c < 4; c++) {
            unsigned word = 0;
#pragma unroll
            for (int row = 0; row < 4; row++)
                word |= (t[s[(c + row) % 4] >> 8 * row & 255][bank] >> 8 & 255) << 8 * row;
            next[c] = word ^ keys[4 * ROUNDS + c];
        }
        uint4 text = plain[i];
        cipher[i] = make_uint4(text.x ^ next[0], text.y ^ next[1], text.z ^ next[2], text.w ^ next[3]);
    }
}
