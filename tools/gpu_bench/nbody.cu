#include "twin.h"

__global__ void accelerate(const float3 *positions, float3 *velocities) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= SIZE) return;
    const float3 own = positions[i];
    float3 force = {0, 0, 0};
    for (int j = 0; j < SIZE; j++) {
        const float x = positions[j].x - own.x, y = positions[j].y - own.y, z = positions[j].z - own.z;
        const float square = x * x + y * y + z * z + 0.01f, scale = 1 / (square * sqrtf(square));
        force.x += x * scale, force.y += y * scale, force.z += z * scale;
    }
    velocities[i].x += force.x * 0.01f, velocities[i].y += force.y * 0.01f, velocities[i].z += force.z * 0.01f;
}

__global__ void advance(float3 *positions, const float3 *velocities) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= SIZE) return;
    const float3 velocity = velocities[i];
    positions[i].x += velocity.x * 0.01f, positions[i].y += velocity.y * 0.01f, positions[i].z += velocity.z * 0.01f;
}

int main() {
    float3 *positions = buffer<float3>(SIZE, [](int64_t i) { return make_float3(i % 17, i % 19, i % 23); });
    float3 *velocities = zeros<float3>(SIZE);
    for (int round = 0; round < ROUNDS; round++) {
        accelerate<<<blocks_for(SIZE, 256), 256>>>(positions, velocities);
        advance<<<blocks_for(SIZE, 256), 256>>>(positions, velocities);
    }
    int64_t total = 0;
    for (float3 position : download(positions, SIZE)) total += (int64_t)(position.x * 1000);
    return print_total(total);
}
