// A 5 x 5 convolution of an image that has a margin.

extern "C" __global__ void convolution(const float* __restrict__ image, const float* __restrict__ weights,
                                       float* __restrict__ out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = 0; dy < 5; dy++) {
        for (int dx = 0; dx < 5; dx++) {
            sum += image[(y + dy) * (width + 4) + x + dx] * weights[dy * 5 + dx];
        }
    }
    out[y * width + x] = sum;
}
