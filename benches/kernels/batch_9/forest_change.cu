// Finds forest loss in a stack of satellite images. Each pixel fits a seasonal model to the clear dates of its
// history, and then follows a moving average of how far the later dates fall from it.

// A constant, a trend and two harmonics.
constexpr int TERMS = 6;
constexpr short CLOUD = -9999;
constexpr float SCALE = 1e-4f;

struct __align__(8) Change {
    float score;      // The greatest drop of the moving average, in its standard deviations.
    float magnitude;  // The mean residual after the history.
};

__device__ __forceinline__ float dot(const float* a, const float* b, int n) {
    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k < TERMS; ++k) {
        if (k < n) sum += a[k] * b[k];
    }
    return sum;
}

// Solves in place by Cholesky's method, given the lower triangle. False if the matrix is near singular.
__device__ __forceinline__ bool solve(float (&matrix)[TERMS][TERMS], float (&x)[TERMS]) {
#pragma unroll
    for (int j = 0; j < TERMS; ++j) {
        const float pivot = matrix[j][j] - dot(matrix[j], matrix[j], j);
        if (pivot < 1e-3f) return false;
        // The diagonal holds reciprocals.
        matrix[j][j] = 1.0f / sqrtf(pivot);
#pragma unroll
        for (int i = j + 1; i < TERMS; ++i) matrix[i][j] = (matrix[i][j] - dot(matrix[i], matrix[j], j)) * matrix[j][j];
        x[j] = (x[j] - dot(matrix[j], x, j)) * matrix[j][j];
    }
#pragma unroll
    for (int j = TERMS - 1; j >= 0; --j) {
        float known = 0.0f;
#pragma unroll
        for (int i = j + 1; i < TERMS; ++i) known += matrix[i][j] * x[i];
        x[j] = (x[j] - known) * matrix[j][j];
    }
    return true;
}

// `images` holds a vegetation index, one whole image after another.
extern "C" __global__ void __launch_bounds__(128)
forest_change(const short* __restrict__ images, const float* __restrict__ design, Change* __restrict__ changes,
              int history, float memory, int dates, int pixels) {
    const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= pixels) return;

    float normal[TERMS][TERMS] = {}, model[TERMS] = {};
    int seen = 0;
    for (int date = 0; date < history; ++date) {
        const short index = images[date * pixels + pixel];
        if (index == CLOUD) continue;
        const float* terms = design + date * TERMS;
        const float value = index * SCALE;
#pragma unroll
        for (int i = 0; i < TERMS; ++i) {
#pragma unroll
            for (int j = 0; j <= i; ++j) normal[i][j] += terms[i] * terms[j];
            model[i] += terms[i] * value;
        }
        ++seen;
    }
    if (seen < 3 * TERMS || !solve(normal, model)) {
        changes[pixel] = {0.0f, 0.0f};
        return;
    }

    float squares = 0.0f;
    for (int date = 0; date < history; ++date) {
        const short index = images[date * pixels + pixel];
        if (index == CLOUD) continue;
        const float r = index * SCALE - dot(design + date * TERMS, model, TERMS);
        squares += r * r;
    }
    const float deviation = sqrtf(squares / (float)(seen - TERMS) * (1.0f - memory) / (1.0f + memory));

    float average = 0.0f, lowest = 0.0f, sum = 0.0f;
    int later = 0;
    for (int date = history; date < dates; ++date) {
        const short index = images[date * pixels + pixel];
        if (index == CLOUD) continue;
        const float r = index * SCALE - dot(design + date * TERMS, model, TERMS);
        average = memory * average + (1.0f - memory) * r;
        lowest = fminf(lowest, average);
        sum += r;
        ++later;
    }
    changes[pixel] = {-lowest / fmaxf(deviation, SCALE), sum / (float)max(later, 1)};
}
