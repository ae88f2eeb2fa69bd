// The selective scan of a Mamba layer, with a warp for each channel of each sequence.

constexpr int STATES = 16;
constexpr unsigned FULL = 0xffffffff;

struct Channel {
    float rates[STATES];
    float step_bias, skip;
};

__device__ __forceinline__ float softplus(float x) { return x > 20.0f ? x : log1pf(expf(x)); }

__device__ __forceinline__ void unpack(float4 v, float (&to)[4]) {
    to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
}

// A sequence is `quads` groups of four tokens, and a multiple of 32 of them.
extern "C" __global__ void selective_scan(const float4* __restrict__ inputs, const float4* __restrict__ steps,
                                          const float4* __restrict__ writes, const float4* __restrict__ reads,
                                          const Channel* __restrict__ channels, float4* __restrict__ outputs,
                                          int quads, int channel_count) {
    const int lane = threadIdx.x;
    const int index = blockIdx.x * blockDim.y + threadIdx.y;
    const int sequence = blockIdx.y;
    if (index >= channel_count) return;
    const Channel& channel = channels[index];
    const int row = (sequence * channel_count + index) * quads;

    float state[STATES] = {};
    for (int quad = lane; quad < quads; quad += 32) {
        float input[4], step[4], output[4];
        unpack(inputs[row + quad], input);
        unpack(steps[row + quad], step);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            step[i] = softplus(step[i] + channel.step_bias);
            output[i] = channel.skip * input[i];
        }
#pragma unroll
        for (int n = 0; n < STATES; n++) {
            const int place = (sequence * STATES + n) * quads + quad;
            float write[4], read[4], scales[4], offsets[4];
            unpack(writes[place], write);
            unpack(reads[place], read);
#pragma unroll
            for (int i = 0; i < 4; i++) {
                scales[i] = expf(step[i] * channel.rates[n]);
                offsets[i] = step[i] * input[i] * write[i];
            }
            float scale = scales[0], offset = offsets[0];
#pragma unroll
            for (int i = 1; i < 4; i++) {
                offset = scales[i] * offset + offsets[i];
                scale *= scales[i];
            }
#pragma unroll
            for (int delta = 1; delta < 32; delta *= 2) {
                const float left_scale = __shfl_up_sync(FULL, scale, delta);
                const float left_offset = __shfl_up_sync(FULL, offset, delta);
                if (lane >= delta) {
                    offset = scale * left_offset + offset;
                    scale *= left_scale;
                }
            }
            const float after = scale * state[n] + offset;
            const float before = __shfl_up_sync(FULL, after, 1);
            float h = lane == 0 ? state[n] : before;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                h = scales[i] * h + offsets[i];
                output[i] += read[i] * h;
            }
            state[n] = __shfl_sync(FULL, after, 31);
        }
        outputs[row + quad] = make_float4(output[0], output[1], output[2], output[3]);
    }
}
