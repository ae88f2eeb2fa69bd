// The BLAKE3 digest of each 64 KiB blob of a content-addressed store, a thread to a chunk.

constexpr int CHUNKS = 64;
constexpr int BLOCKS = 16;

enum : unsigned { CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8 };

__device__ __forceinline__ void set_iv(unsigned (&h)[8]) {
    h[0] = 0x6a09e667u, h[1] = 0xbb67ae85u, h[2] = 0x3c6ef372u, h[3] = 0xa54ff53au;
    h[4] = 0x510e527fu, h[5] = 0x9b05688cu, h[6] = 0x1f83d9abu, h[7] = 0x5be0cd19u;
}

__device__ __forceinline__ unsigned rotr(unsigned x, int n) { return __funnelshift_r(x, x, n); }

__device__ __forceinline__ void mix(unsigned& a, unsigned& b, unsigned& c, unsigned& d, unsigned x, unsigned y) {
    a += b + x;
    d = rotr(d ^ a, 16);
    c += d;
    b = rotr(b ^ c, 12);
    a += b + y;
    d = rotr(d ^ a, 8);
    c += d;
    b = rotr(b ^ c, 7);
}

__device__ __forceinline__ void compress(unsigned (&chain)[8], unsigned (&m)[16], unsigned counter, unsigned flags) {
    unsigned v[16] = {chain[0], chain[1], chain[2], chain[3], chain[4], chain[5], chain[6], chain[7],
                      0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au, counter, 0, 64, flags};
#pragma unroll
    for (int round = 0; round < 7; round++) {
        mix(v[0], v[4], v[8], v[12], m[0], m[1]);
        mix(v[1], v[5], v[9], v[13], m[2], m[3]);
        mix(v[2], v[6], v[10], v[14], m[4], m[5]);
        mix(v[3], v[7], v[11], v[15], m[6], m[7]);
        mix(v[0], v[5], v[10], v[15], m[8], m[9]);
        mix(v[1], v[6], v[11], v[12], m[10], m[11]);
        mix(v[2], v[7], v[8], v[13], m[12], m[13]);
        mix(v[3], v[4], v[9], v[14], m[14], m[15]);
        unsigned next[16] = {m[2], m[6],  m[3],  m[10], m[7], m[0],  m[4],  m[13],
                             m[1], m[11], m[12], m[5],  m[9], m[14], m[15], m[8]};
#pragma unroll
        for (int i = 0; i < 16; i++) m[i] = next[i];
    }
#pragma unroll
    for (int i = 0; i < 8; i++) chain[i] = v[i] ^ v[i + 8];
}

extern "C" __global__ void __launch_bounds__(CHUNKS)
blake3_blobs(const uint4* __restrict__ chunks, unsigned* __restrict__ digests) {
    __shared__ unsigned tree[CHUNKS * 8];
    int blob = blockIdx.x, t = threadIdx.x;
    const uint4* chunk = chunks + (blob * CHUNKS + t) * BLOCKS * 4;
    unsigned chain[8], m[16];
    set_iv(chain);
    for (int i = 0; i < BLOCKS; i++) {
#pragma unroll
        for (int k = 0; k < 4; k++) {
            uint4 q = chunk[4 * i + k];
            m[4 * k] = q.x, m[4 * k + 1] = q.y, m[4 * k + 2] = q.z, m[4 * k + 3] = q.w;
        }
        compress(chain, m, t, i == 0 ? CHUNK_START : i == BLOCKS - 1 ? CHUNK_END : 0u);
    }

    for (int nodes = CHUNKS; nodes > 1;) {
        if (t < nodes) {
#pragma unroll
            for (int k = 0; k < 8; k++) tree[8 * t + k] = chain[k];
        }
        __syncthreads();
        nodes /= 2;
        if (t < nodes) {
#pragma unroll
            for (int k = 0; k < 16; k++) m[k] = tree[16 * t + k];
            set_iv(chain);
            compress(chain, m, 0, nodes == 1 ? PARENT | ROOT : PARENT);
        }
        __syncthreads();
    }
    if (t == 0) {
#pragma unroll
        for (int k = 0; k < 8; k++) digests[8 * blob + k] = chain[k];
    }
}
