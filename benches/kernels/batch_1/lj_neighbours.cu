// Switched Lennard-Jones forces and energies of a mixture, from neighbour lists in a periodic box.
constexpr int SPECIES = 4;

struct __align__(16) Atom { float x, y, z; int species; };
struct __align__(8) Pair { float c12, c6; };

extern "C" __global__ void lj_neighbours(const Atom *__restrict__ atoms, const int *__restrict__ counts,
                                         const int *__restrict__ neighbours, const Pair *__restrict__ pairs,
                                         float4 *__restrict__ forces, float side, float on2, float cut2, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Atom atom = atoms[i];
    float inverse_side = 1.f / side, span = cut2 - on2, scale = 1.f / (span * span * span);
    float fx = 0, fy = 0, fz = 0, potential = 0;
    int count = counts[i];
    for (int k = 0; k < count; k++) {
        Atom other = atoms[neighbours[k * n + i]];
        float dx = atom.x - other.x, dy = atom.y - other.y, dz = atom.z - other.z;
        dx -= side * rintf(dx * inverse_side);
        dy -= side * rintf(dy * inverse_side);
        dz -= side * rintf(dz * inverse_side);
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cut2) {
            Pair pair = pairs[atom.species * SPECIES + other.species];
            float inverse2 = 1.f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            float energy = inverse6 * (pair.c12 * inverse6 - pair.c6);
            float force = inverse2 * inverse6 * (12.f * pair.c12 * inverse6 - 6.f * pair.c6);
            if (r2 > on2) {
                float left = cut2 - r2;
                float smooth = left * left * (cut2 + 2.f * r2 - 3.f * on2) * scale;
                float slope = 12.f * left * (r2 - on2) * scale;
                force = force * smooth + energy * slope;
                energy *= smooth;
            }
            fx += force * dx;
            fy += force * dy;
            fz += force * dz;
            potential += energy;
        }
    }
    forces[i] = make_float4(fx, fy, fz, 0.5f * potential);
}
