// A buffer of sound from each struck bell by modal synthesis, a warp to each bell and four modes to a lane.

constexpr int PER_LANE = 4;

struct Mode {
    // The turn and decay of one sample.
    float pole_re, pole_im;
    float re, im;
    // How much it moves where the clapper lands.
    float coupling;
};

// In samples from the start of the buffer.
struct Strike {
    float onset, duration, force;
};

// `samples` is a multiple of 32.
extern "C" __global__ void __launch_bounds__(128)
bell_strikes(const Mode* __restrict__ bells, const Strike* __restrict__ strikes, float* __restrict__ sound, int samples,
             int count) {
    int bell = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (bell >= count) return;
    const Strike strike = strikes[bell];
    Mode modes[PER_LANE];
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) modes[k] = bells[(bell * PER_LANE + k) * 32 + lane];

    for (int start = 0; start < samples; start += 32) {
        // Each lane works out the force for one sample, and keeps that sample's sound.
        float phase = __saturatef((start + lane - strike.onset) / strike.duration);
        float pulse = 4.0f * phase * (1.0f - phase);
        float own_force = strike.force * (pulse * pulse), own_sound = 0.0f;
#pragma unroll 8
        for (int sample = 0; sample < 32; sample++) {
            float force = __shfl_sync(~0u, own_force, sample), pressure = 0.0f;
#pragma unroll
            for (int k = 0; k < PER_LANE; k++) {
                Mode& mode = modes[k];
                float re = mode.re * mode.pole_re - mode.im * mode.pole_im;
                mode.im = mode.re * mode.pole_im + mode.im * mode.pole_re;
                mode.re = re + mode.coupling * force;
                pressure += mode.im;
            }
#pragma unroll
            for (int bit = 16; bit > 0; bit >>= 1) pressure += __shfl_xor_sync(~0u, pressure, bit);
            if (sample == lane) own_sound = pressure;
        }
        sound[bell * samples + start + lane] = own_sound;
    }
}
