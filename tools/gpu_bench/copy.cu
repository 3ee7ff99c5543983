#include "twin.h"

// The bandwidth that SAXPY and the reduction are measured against.
int main() {
    float *from = zeros<float>(SIZE), *to = zeros<float>(SIZE);
    for (int round = 0; round < ROUNDS; round++)
        check(cudaMemcpyAsync(to, from, SIZE * sizeof *to, cudaMemcpyDeviceToDevice));
    return print_total(download(to, 1)[0]);
}
