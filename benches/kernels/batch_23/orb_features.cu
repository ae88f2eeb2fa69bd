// Binary descriptors of an image's corners, each turned to its patch's centre of brightness. A warp takes a corner.

constexpr int RADIUS = 15, WORDS = 8;

// The offset in the image of a place turned to a heading, whose cosine and sine are in units of 1/256.
__device__ __forceinline__ int turn(short2 heading, int x, int y, int width) {
    const int dx = (heading.x * x - heading.y * y + 128) >> 8;
    const int dy = (heading.y * x + heading.x * y + 128) >> 8;
    return dy * width + dx;
}

// Every corner is more than RADIUS from the image's edges. A test is two places whose brightness is compared.
extern "C" __global__ void __launch_bounds__(256)
orb_features(const unsigned char *__restrict__ image, const ushort2 *__restrict__ corners,
             const short2 *__restrict__ headings, const char4 *__restrict__ tests, unsigned *__restrict__ descriptors,
             int width, int count) {
    const int index = (blockIdx.x * blockDim.x + threadIdx.x) >> 5, lane = threadIdx.x & 31;
    if (index >= count) return;
    const ushort2 corner = corners[index];
    const int centre = corner.y * width + corner.x;

    // Each lane sums a column of the disc.
    const int dx = lane - RADIUS;
    int mass = 0, moment = 0;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        if (dx * dx + dy * dy <= RADIUS * RADIUS) {
            const int brightness = image[centre + dy * width + dx];
            mass += brightness;
            moment += dy * brightness;
        }
    }
    const int across = __reduce_add_sync(~0u, dx * mass), down = __reduce_add_sync(~0u, moment);

    // Each lane tries a heading.
    const short2 tried = headings[lane];
    const int fit = across * tried.x + down * tried.y;
    const short2 heading = headings[__ffs(__ballot_sync(~0u, fit == __reduce_max_sync(~0u, fit))) - 1];

    unsigned mine = 0;
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
        const char4 test = tests[32 * word + lane];
        const int first = image[centre + turn(heading, test.x, test.y, width)];
        const int second = image[centre + turn(heading, test.z, test.w, width)];
        const unsigned bits = __ballot_sync(~0u, first < second);
        if (word == lane) mine = bits;
    }
    if (lane < WORDS) descriptors[index * WORDS + lane] = mine;
}
