// Floyd-Steinberg error diffusion to four sizes of ink drop. A warp takes a label, 32 rows at a time, and each
// lane follows two quads of pixels behind the lane above it.

// Quads of pixels in a row.
constexpr int QUADS = 256;
constexpr int WARPS = 2;
constexpr int LAG = 2;
// The darkness that each size of drop gives.
constexpr int SMALL = 70, MEDIUM = 150, LARGE = 255;

extern "C" __global__ void __launch_bounds__(32 * WARPS)
inkjet_halftone(const unsigned* __restrict__ rows, unsigned* __restrict__ nozzles, int bands) {
    __shared__ int4 carried[WARPS][2][QUADS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, label = blockIdx.x * WARPS + warp;
    for (int band = 0; band < bands; band++) {
        int row = (label * bands + band) * 32 + lane;
        const int4* incoming = carried[warp][band & 1];
        int4* outgoing = carried[warp][~band & 1];
        // Errors are in sixteenths. `pending` is what the last quad sends down, without the next pixel's share.
        int right = 0, below_right = 0, pending[4] = {}, finished[4] = {};
        unsigned word = 0;
        for (int step = 0; step <= QUADS + 31 * LAG; step++) {
            int above[4];
#pragma unroll
            for (int i = 0; i < 4; i++) above[i] = __shfl_up_sync(~0u, finished[i], 1);
            int quad = step - LAG * lane;
            if (quad < 0) continue;
#pragma unroll
            for (int i = 0; i < 4; i++) finished[i] = pending[i];
            if (quad < QUADS) {
                unsigned pixels = rows[row * QUADS + quad], drops = 0;
                if (lane == 0) {
                    int4 e = band == 0 ? make_int4(0, 0, 0, 0) : incoming[quad];
                    above[0] = e.x, above[1] = e.y, above[2] = e.z, above[3] = e.w;
                }
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    int wanted = (int)(pixels >> 8 * i & 255) + ((above[i] + right + 8) >> 4);
                    int size = (2 * wanted > SMALL) + (2 * wanted > SMALL + MEDIUM) + (2 * wanted > MEDIUM + LARGE);
                    int error = wanted - (size == 0 ? 0 : size == 1 ? SMALL : size == 2 ? MEDIUM : LARGE);
                    drops |= size << 2 * i;
                    if (i == 0) finished[3] += 3 * error;
                    else pending[i - 1] += 3 * error;
                    pending[i] = below_right + 5 * error;
                    right = 7 * error;
                    below_right = error;
                }
                word = word >> 8 | drops << 24;
                if ((quad & 3) == 3) nozzles[(row * QUADS + quad) >> 2] = word;
            }
            if (lane == 31 && quad > 0)
                outgoing[quad - 1] = make_int4(finished[0], finished[1], finished[2], finished[3]);
        }
        __syncwarp();
    }
}
