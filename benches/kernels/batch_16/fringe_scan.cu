// A point cloud from a structured-light scanner's photographs: four shifted fringes and a Gray code.

// The last bit changes in the middle of a fringe, so that it can settle doubts at the ends.
constexpr int CODE_BITS = 7;
// Fringes fainter than this are in shadow.
constexpr int MIN_CONTRAST = 12;
constexpr float TAU = 6.28318530718f;

struct Rig {
    float2 centre;
    float inverse_focal, distortion;
    // The projector lights the plane `first + fringe * sweep`, in the camera's frame.
    float4 first, sweep;
};

// Each point has a position and a quality, which is zero where nothing was measured.
extern "C" __global__ void __launch_bounds__(256)
fringe_scan(const unsigned char* __restrict__ frames, const Rig* __restrict__ rigs, float4* __restrict__ cloud,
            int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int pixel = y * width + x, area = width * height, levels[4 + CODE_BITS];
#pragma unroll
    for (int frame = 0; frame < 4 + CODE_BITS; frame++) levels[frame] = frames[frame * area + pixel];

    int a = levels[0], b = levels[1], c = levels[2], d = levels[3];
    int sine = b - d, cosine = a - c, power = sine * sine + cosine * cosine;
    float4 point = {};
    if (power >= MIN_CONTRAST * MIN_CONTRAST && max(max(a, b), max(c, d)) < 255) {
        unsigned halves = 0;
#pragma unroll
        for (int bit = 0; bit < CODE_BITS; bit++)
            halves = halves << 1 | ((halves & 1) ^ (4 * levels[4 + bit] > a + b + c + d));
        unsigned whole = cosine > 0 ? (halves + 1) >> 1 : (halves >> 1) + (sine < 0);
        float fringe = whole + atan2f((float)sine, (float)cosine) * (1.0f / TAU);

        const Rig rig = rigs[0];
        float u = (x - rig.centre.x) * rig.inverse_focal, v = (y - rig.centre.y) * rig.inverse_focal;
        float stretch = 1.0f + rig.distortion * (u * u + v * v);
        u *= stretch;
        v *= stretch;
        float4 plane = {rig.first.x + fringe * rig.sweep.x, rig.first.y + fringe * rig.sweep.y,
                        rig.first.z + fringe * rig.sweep.z, rig.first.w + fringe * rig.sweep.w};
        float depth = -plane.w / (plane.x * u + plane.y * v + plane.z);
        point = make_float4(depth * u, depth * v, depth, sqrtf((float)power));
    }
    cloud[pixel] = point;
}
