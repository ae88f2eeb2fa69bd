// Keys a studio's green screen over a backdrop, in the 10-bit 4:2:2 packing v210 that broadcasters use.

constexpr int NEUTRAL = 512;
// The unit of the matte and of directions in the plane of chroma.
constexpr int ONE = 1024;

// A group is six pixels as three pairs of Cb, Y, Cr and Y, with three samples to a word.
__device__ __forceinline__ void unpack(uint4 group, int (&samples)[12]) {
    unsigned words[4] = {group.x, group.y, group.z, group.w};
#pragma unroll
    for (int i = 0; i < 12; i++) samples[i] = words[i / 3] >> (10 * (i % 3)) & 0x3ff;
}

// The screen's hue is the direction (`key_cb`, `key_cr`). Chroma beyond `clip` that way starts to be keyed.
extern "C" __global__ void chroma_keyer(const uint4* __restrict__ camera, const uint4* __restrict__ backdrop,
                                        uint4* __restrict__ programme, int key_cb, int key_cr, int clip, int gain,
                                        int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int front[12], back[12];
    unpack(camera[i], front);
    unpack(backdrop[i], back);

    unsigned words[4] = {};
#pragma unroll
    for (int at = 0; at < 12; at += 4) {
        int cb = front[at], left = front[at + 1], cr = front[at + 2], right = front[at + 3];
        int u = cb - NEUTRAL, v = cr - NEUTRAL;
        int along = (u * key_cb + v * key_cr) >> 10, across = (v * key_cb - u * key_cr) >> 10;
        int spill = max(along - abs(across), 0);
        int matte = min(max((spill - clip) * gain, 0), ONE);
        int cleaned[4] = {cb - (spill * key_cb >> 10), left - spill / 4,
                          cr - (spill * key_cr >> 10), right - spill / 4};
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int sample = (cleaned[k] * (ONE - matte) + back[at + k] * matte + ONE / 2) >> 10;
            // The codes at either end are kept for synchronisation.
            words[(at + k) / 3] |= min(max(sample, 4), 1019) << (10 * ((at + k) % 3));
        }
    }
    programme[i] = make_uint4(words[0], words[1], words[2], words[3]);
}
