// The membership step of fuzzy c-means, with a diagonal metric for each cluster.

constexpr int FEATURES = 16, CLUSTERS = 12;
constexpr float LEAST_DISTANCE = 1e-12f;

struct Cluster {
    float centre[FEATURES], precision[FEATURES];
};

extern "C" __global__ void fuzzy_cmeans(const float *__restrict__ features, const Cluster *__restrict__ clusters,
                                        float *__restrict__ memberships, int points, float fuzziness) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= points) return;
    float point[FEATURES];
#pragma unroll
    for (int f = 0; f < FEATURES; f++) point[f] = features[f * points + i];
    float exponent = -1.0f / (fuzziness - 1.0f);
    float affinities[CLUSTERS], total = 0.0f;
#pragma unroll
    for (int c = 0; c < CLUSTERS; c++) {
        float distance = 0.0f;
#pragma unroll
        for (int f = 0; f < FEATURES; f++) {
            float d = point[f] - clusters[c].centre[f];
            distance += clusters[c].precision[f] * d * d;
        }
        affinities[c] = powf(fmaxf(distance, LEAST_DISTANCE), exponent);
        total += affinities[c];
    }
    float scale = 1.0f / total;
#pragma unroll
    for (int c = 0; c < CLUSTERS; c++) memberships[c * points + i] = affinities[c] * scale;
}
