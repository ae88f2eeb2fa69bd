// A mixer's channel strip, one thread to a channel: a six-band equaliser, then a compressor.

constexpr int BANDS = 6;
constexpr float ATTACK = 0.2f, RELEASE = 0.01f;

struct Biquad {
    float b0, b1, b2, a1, a2;
};

struct Preset {
    Biquad bands[BANDS];
    float threshold, inverse_ratio;
};

extern "C" __global__ void channel_strip(const float *__restrict__ samples, const Preset *__restrict__ presets,
                                         const unsigned *__restrict__ preset_of, int channels,
                                         float *__restrict__ out, int frames) {
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel >= channels) return;
    const Preset preset = presets[preset_of[channel]];
    float s0[BANDS] = {}, s1[BANDS] = {};
    float envelope = 0.0f;
    for (int frame = 0; frame < frames; frame++) {
        int i = frame * channels + channel;
        float y = samples[i];
#pragma unroll
        for (int k = 0; k < BANDS; k++) {
            const Biquad &band = preset.bands[k];
            float x = y;
            y = band.b0 * x + s0[k];
            s0[k] = band.b1 * x - band.a1 * y + s1[k];
            s1[k] = band.b2 * x - band.a2 * y;
        }
        float rise = fabsf(y) - envelope;
        envelope += rise * (rise > 0.0f ? ATTACK : RELEASE);
        float gain = 1.0f;
        if (envelope > preset.threshold)
            gain = (preset.threshold + (envelope - preset.threshold) * preset.inverse_ratio) / envelope;
        out[i] = y * gain;
    }
}
