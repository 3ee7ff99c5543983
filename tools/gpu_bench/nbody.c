#include "twin.h"

typedef struct {
    float x, y, z;
} Vector;

int main(void) {
    Vector *positions = calloc(SIZE, sizeof *positions), *velocities = calloc(SIZE, sizeof *velocities);
    for (int i = 0; i < SIZE; i++) positions[i] = (Vector){i % 17, i % 19, i % 23};
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
        for (int i = 0; i < SIZE; i++) {
            const Vector own = positions[i];
            Vector force = {0, 0, 0};
            for (int j = 0; j < SIZE; j++) {
                const float x = positions[j].x - own.x, y = positions[j].y - own.y, z = positions[j].z - own.z;
                const float square = x * x + y * y + z * z + 0.01f, scale = 1 / (square * sqrtf(square));
                force.x += x * scale, force.y += y * scale, force.z += z * scale;
            }
            velocities[i].x += force.x * 0.01f, velocities[i].y += force.y * 0.01f, velocities[i].z += force.z * 0.01f;
        }
#pragma omp parallel for
        for (int i = 0; i < SIZE; i++) {
            const Vector velocity = velocities[i];
            positions[i].x += velocity.x * 0.01f, positions[i].y += velocity.y * 0.01f,
                positions[i].z += velocity.z * 0.01f;
        }
    }
    int64_t total = 0;
    for (int i = 0; i < SIZE; i++) total += (int64_t)(positions[i].x * 1000);
    return print_total(total);
}
