// The impulse response of each box-shaped room by the image source method, with a block for each room.

constexpr int THREADS = 256;
constexpr int SAMPLES = 2048;
// An echo spreads over this many samples on each side.
constexpr int SPREAD = 8;
constexpr float PI = 3.14159265f;

// A room along one axis. Lengths are in metres.
struct Axis {
    float length, source, microphone;
    // The logarithm of the reflection coefficient of each wall.
    float near_wall, far_wall;
};

// Adds a pulse at a fractional delay, as a sinc in a Hann window.
__device__ __forceinline__ void add_echo(float* response, double delay, float amplitude) {
    const double centre = round(delay);
    const float fraction = (float)(delay - centre);
    const float sine = sinf(PI * fraction);
#pragma unroll
    for (int tap = -SPREAD; tap <= SPREAD; tap++) {
        const int i = (int)centre + tap;
        if (i < 0 || i >= SAMPLES) continue;
        const float angle = PI * (tap - fraction);
        const float sinc = angle == 0.0f ? 1.0f : (tap % 2 == 0 ? -sine : sine) / angle;
        const float window = 0.5f + 0.5f * cosf(angle * (1.0f / (SPREAD + 0.5f)));
        atomicAdd(&response[i], amplitude * window * sinc);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
room_echoes(const Axis* __restrict__ rooms, float* __restrict__ responses, int order, float samples_per_metre) {
    __shared__ float s_response[SAMPLES];
    const int t = threadIdx.x, room = blockIdx.x;
    for (int i = t; i < SAMPLES; i += THREADS) s_response[i] = 0.0f;
    __syncthreads();

    const int side = 2 * order + 1;
    for (int image = t; image < side * side * side; image += THREADS) {
        const int cells[3] = {image % side, image / side % side, image / (side * side)};
        double squared = 0.0;
        float log_gain = 0.0f;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            const Axis axis = rooms[3 * room + k];
            const int cell = cells[k] - order;
            const double length = axis.length, source = axis.source;
            const double offset = cell * length + (cell & 1 ? length - source : source) - axis.microphone;
            const int near = abs(cell >> 1), far = abs(cell) - near;
            squared += offset * offset;
            log_gain += near * axis.near_wall + far * axis.far_wall;
        }
        const double distance = sqrt(squared), delay = distance * samples_per_metre;
        if (delay < SAMPLES + SPREAD) add_echo(s_response, delay, expf(log_gain) / (4.0f * PI * (float)distance));
    }
    __syncthreads();

    for (int i = t; i < SAMPLES; i += THREADS) responses[room * SAMPLES + i] = s_response[i];
}
