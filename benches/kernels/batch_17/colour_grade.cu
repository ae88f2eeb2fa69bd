// Grades a frame of 10-bit film: a curve for each channel, a colour cube, and an ordered dither.

constexpr int SIDE = 33;
// A curve gives a place in the cube, with this many bits of fraction.
constexpr int FRACTION = 11;
constexpr unsigned ONE = 1 << FRACTION;
__device__ const unsigned char BAYER[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};

// Interpolates in the one of a cell's six tetrahedra that holds the place.
__device__ __forceinline__ uint3 look_up(const ushort4* __restrict__ cube, unsigned red, unsigned green,
                                         unsigned blue) {
    constexpr int R = 1, G = SIDE, B = SIDE * SIDE;
    unsigned r = red % ONE, g = green % ONE, b = blue % ONE, most, middle, least;
    int second, third;
    if (r >= g) {
        if (g >= b) second = R, third = R + G, most = r, middle = g, least = b;
        else if (r >= b) second = R, third = R + B, most = r, middle = b, least = g;
        else second = B, third = R + B, most = b, middle = r, least = g;
    } else {
        if (g < b) second = B, third = G + B, most = b, middle = g, least = r;
        else if (r >= b) second = G, third = R + G, most = g, middle = r, least = b;
        else second = G, third = G + B, most = g, middle = b, least = r;
    }
    int base = (red >> FRACTION) * R + (green >> FRACTION) * G + (blue >> FRACTION) * B;
    ushort4 c0 = cube[base], c1 = cube[base + second], c2 = cube[base + third], c3 = cube[base + R + G + B];
    unsigned w0 = ONE - most, w1 = most - middle, w2 = middle - least, w3 = least;
    return make_uint3((w0 * c0.x + w1 * c1.x + w2 * c2.x + w3 * c3.x) >> FRACTION,
                      (w0 * c0.y + w1 * c1.y + w2 * c2.y + w3 * c3.y) >> FRACTION,
                      (w0 * c0.z + w1 * c1.z + w2 * c2.z + w3 * c3.z) >> FRACTION);
}

// A pixel has red, green and blue from the top bit down, as DPX packs them.
extern "C" __global__ void colour_grade(const unsigned* __restrict__ frame, const unsigned short* __restrict__ curves,
                                        const ushort4* __restrict__ cube, unsigned* __restrict__ graded, int width,
                                        int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    unsigned pixel = frame[y * width + x];
    uint3 colour =
        look_up(cube, curves[pixel >> 22], curves[1024 + (pixel >> 12 & 1023)], curves[2048 + (pixel >> 2 & 1023)]);
    unsigned dither = 4 * BAYER[y & 3][x & 3];
    graded[y * width + x] = min((colour.x + dither) >> 6, 1023u) << 22 | min((colour.y + dither) >> 6, 1023u) << 12 |
                            min((colour.z + dither) >> 6, 1023u) << 2;
}
