// The forward projection of list-mode PET with time of flight. A thread walks one event's line of response from
// voxel to voxel, and weighs each by its share of a Gaussian. Lengths are in voxels.

struct __align__(16) Event {
    unsigned short crystals[2];
    // The likeliest place of the decay, from the middle of the line.
    float offset;
    float sensitivity, background;
};

// The walk along one axis.
struct Axis {
    int voxel, step;
    float next, spacing;

    __device__ Axis(float origin, float direction, float start, int size) {
        voxel = min(max((int)(origin + start * direction), 0), size - 1);
        if (direction == 0.0f) {
            step = 0, next = INFINITY, spacing = 0.0f;
        } else {
            step = direction > 0.0f ? 1 : -1;
            next = ((float)(voxel + (direction > 0.0f)) - origin) / direction;
            spacing = fabsf(1.0f / direction);
        }
    }

    // Crosses the next face, and says whether the walk is still in the image.
    __device__ bool advance(int size) {
        voxel += step;
        next += spacing;
        return (unsigned)voxel < (unsigned)size;
    }
};

__device__ __forceinline__ float project(const float* __restrict__ image, int side, int slices, const float* from,
                                         const float* to, float offset, float sigma) {
    const int shape[3] = {slices, side, side};
    float direction[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const float length =
        sqrtf(direction[0] * direction[0] + direction[1] * direction[1] + direction[2] * direction[2]);
    const float centre = 0.5f * length + offset;
    float start = centre - 3.0f * sigma, end = centre + 3.0f * sigma;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        direction[k] /= length;
        if (direction[k] == 0.0f) continue;
        const float near = -from[k] / direction[k], far = (shape[k] - from[k]) / direction[k];
        start = fmaxf(start, fminf(near, far));
        end = fminf(end, fmaxf(near, far));
    }
    if (start >= end) return 0.0f;

    const float sharpness = 0.70710678f / sigma;
    Axis z(from[0], direction[0], start, slices), y(from[1], direction[1], start, side),
        x(from[2], direction[2], start, side);
    float sum = 0.0f, behind = 0.5f * erff((start - centre) * sharpness);
    while (true) {
        const float exit = fminf(fminf(x.next, y.next), z.next);
        const float ahead = 0.5f * erff((fminf(exit, end) - centre) * sharpness);
        sum += (ahead - behind) * image[(z.voxel * side + y.voxel) * side + x.voxel];
        behind = ahead;
        if (exit >= end) return sum;
        const bool inside = exit == x.next ? x.advance(side) : exit == y.next ? y.advance(side) : z.advance(slices);
        if (!inside) return sum;
    }
}

// A crystal's position is z, y and x, with z inside the image.
extern "C" __global__ void pet_projection(const Event* __restrict__ events, const float* __restrict__ crystals,
                                          const float* __restrict__ activity, float* __restrict__ expected,
                                          int side, int slices, float sigma, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Event event = events[i];
    const float *from = crystals + 3 * event.crystals[0], *to = crystals + 3 * event.crystals[1];
    expected[i] = event.sensitivity * project(activity, side, slices, from, to, event.offset, sigma) + event.background;
}
