// The gradient at each pin of a chip placement's weighted-average wirelength, a thread to a net.

struct Pin {
    int cell;
    float x, y;
};

// A smooth maximum of coordinates, which are measured from the true one.
struct SoftMax {
    float weights = 0.0f, moment = 0.0f;

    __device__ __forceinline__ void include(float distance) {
        float weight = expf(distance);
        weights += weight;
        moment += weight * distance;
    }

    __device__ __forceinline__ float slope(float distance) const {
        return expf(distance) / weights * (1.0f + distance - moment / weights);
    }
};

__device__ __forceinline__ float2 place_of(const float2* __restrict__ cells, Pin pin) {
    float2 cell = cells[pin.cell];
    return make_float2(cell.x + pin.x, cell.y + pin.y);
}

extern "C" __global__ void net_wirelength(const float2* __restrict__ cells, const Pin* __restrict__ pins,
                                          const int* __restrict__ starts, const float* __restrict__ weights,
                                          float2* __restrict__ gradients, float sharpness, int nets) {
    int net = blockIdx.x * blockDim.x + threadIdx.x;
    if (net >= nets) return;
    float weight = weights[net];
    int begin = starts[net], end = starts[net + 1];

    float2 low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int p = begin; p < end; p++) {
        float2 at = place_of(cells, pins[p]);
        low = make_float2(fminf(low.x, at.x), fminf(low.y, at.y));
        high = make_float2(fmaxf(high.x, at.x), fmaxf(high.y, at.y));
    }

    SoftMax left, right, bottom, top;
    for (int p = begin; p < end; p++) {
        float2 at = place_of(cells, pins[p]);
        right.include((at.x - high.x) * sharpness);
        left.include((low.x - at.x) * sharpness);
        top.include((at.y - high.y) * sharpness);
        bottom.include((low.y - at.y) * sharpness);
    }

    for (int p = begin; p < end; p++) {
        float2 at = place_of(cells, pins[p]);
        float x = right.slope((at.x - high.x) * sharpness) - left.slope((low.x - at.x) * sharpness);
        float y = top.slope((at.y - high.y) * sharpness) - bottom.slope((low.y - at.y) * sharpness);
        gradients[p] = make_float2(weight * x, weight * y);
    }
}
