// One elastic-viscous-plastic relaxation of the stress in sea ice, on a curvilinear grid that wraps east to west.
// A thread has one cell, with three stresses at each of its four corners, in twelve planes.

constexpr float STRENGTH = 27500.0f;
constexpr float DENSITY = 917.0f;
// One over the square of the yield ellipse's aspect ratio.
constexpr float ELLIPSE = 0.25f;
constexpr float LEAST_RATE = 2e-9f;

struct __align__(8) Ice { float cover, thickness; };

// Velocities are at the corners, and so are the lengths of the edges that run east and north from them.
extern "C" __global__ void sea_ice_stress(const Ice* __restrict__ ice, const float2* __restrict__ velocities,
                                          const float2* __restrict__ edges, const float* __restrict__ old,
                                          float* __restrict__ fresh, int width, int height, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int cell = y * width + x, plane = width * height;
    Ice here = ice[cell];
    if (here.cover < 0.001f) {
#pragma unroll
        for (int k = 0; k < 12; k++) fresh[k * plane + cell] = 0.0f;
        return;
    }

    int east = x + 1 == width ? cell - x : cell + 1;
    float2 flow[2][2] = {{velocities[cell], velocities[east]},
                         {velocities[cell + width], velocities[east + width]}};
    float2 edge = edges[cell];
    float dx[2] = {edge.x, edges[cell + width].x}, dy[2] = {edge.y, edges[east].y};
    float per_area = 4.0f / ((dx[0] + dx[1]) * (dy[0] + dy[1]));
    float bend_x = (dy[1] - dy[0]) * per_area, bend_y = (dx[1] - dx[0]) * per_area;
    float per_dx[2] = {1.0f / dx[0], 1.0f / dx[1]}, per_dy[2] = {1.0f / dy[0], 1.0f / dy[1]};
    float strength = STRENGTH * here.thickness * expf(-20.0f * (1.0f - here.cover));
    float stiffness = dt * per_area / (DENSITY * here.thickness);

#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
        int j = corner / 2, i = corner % 2;
        float u = flow[j][i].x, v = flow[j][i].y;
        float along_x = (flow[j][1].x - flow[j][0].x) * per_dx[j] + bend_y * v;
        float along_y = (flow[1][i].y - flow[0][i].y) * per_dy[i] + bend_x * u;
        float across = (flow[1][i].x - flow[0][i].x) * per_dy[i] + (flow[j][1].y - flow[j][0].y) * per_dx[j];
        float divergence = along_x + along_y, tension = along_x - along_y;
        float shear = across - bend_y * u - bend_x * v;
        float rate = sqrtf(divergence * divergence + ELLIPSE * (tension * tension + shear * shear));
        float viscosity = strength / fmaxf(rate, LEAST_RATE);
        float relaxation = 1.0f / fmaxf(sqrtf(viscosity * stiffness), 50.0f);
        float targets[3] = {divergence - rate, ELLIPSE * tension, 0.5f * ELLIPSE * shear};
#pragma unroll
        for (int k = 0; k < 3; k++) {
            int place = (3 * corner + k) * plane + cell;
            float stress = old[place];
            fresh[place] = stress + relaxation * (viscosity * targets[k] - stress);
        }
    }
}
