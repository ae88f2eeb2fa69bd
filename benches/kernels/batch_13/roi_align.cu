// Pools each proposed region of a detector's feature maps into 7 by 7 bins of bilinear samples.

constexpr int BINS = 7;

struct Region {
    int image;
    float left, top, right, bottom;
};

__device__ __forceinline__ float sample(const float* __restrict__ plane, int width, int height, float x, float y) {
    x = fminf(fmaxf(x, 0.0f), width - 1);
    y = fminf(fmaxf(y, 0.0f), height - 1);
    int x0 = (int)x, y0 = (int)y;
    int x1 = min(x0 + 1, width - 1), y1 = min(y0 + 1, height - 1);
    float fx = x - x0, fy = y - y0;
    float upper = (1.0f - fx) * plane[y0 * width + x0] + fx * plane[y0 * width + x1];
    float lower = (1.0f - fx) * plane[y1 * width + x0] + fx * plane[y1 * width + x1];
    return (1.0f - fy) * upper + fy * lower;
}

extern "C" __global__ void roi_align(const float* __restrict__ features, const Region* __restrict__ regions,
                                     float* __restrict__ pooled, int channels, int width, int height,
                                     float scale, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int column = i % BINS, row = i / BINS % BINS;
    int channel = i / (BINS * BINS) % channels;
    Region region = regions[i / (BINS * BINS) / channels];
    const float* plane = features + (region.image * channels + channel) * width * height;

    float bin_width = (region.right - region.left) * scale / BINS;
    float bin_height = (region.bottom - region.top) * scale / BINS;
    float left = region.left * scale - 0.5f + column * bin_width;
    float top = region.top * scale - 0.5f + row * bin_height;
    // About one sample for each feature that the bin covers.
    int across = (int)ceilf(bin_width), down = (int)ceilf(bin_height);
    float dx = bin_width / across, dy = bin_height / down;

    float sum = 0.0f;
    for (int sy = 0; sy < down; sy++) {
        for (int sx = 0; sx < across; sx++) {
            sum += sample(plane, width, height, left + (sx + 0.5f) * dx, top + (sy + 0.5f) * dy);
        }
    }
    pooled[i] = sum / max(across * down, 1);
}
