// What the hand-written twins share. SIZE and ROUNDS come from the command line.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int print_total(int64_t total) { return printf("%lld\n", (long long)total) < 0; }

#ifdef __CUDACC__
#include <vector>

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
}

template <class T>
T *upload(const std::vector<T> &items) {
    T *memory;
    check(cudaMalloc(&memory, items.size() * sizeof(T)));
    check(cudaMemcpy(memory, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

template <class T>
std::vector<T> download(const T *memory, size_t count) {
    std::vector<T> items(count);
    check(cudaGetLastError());
    check(cudaMemcpy(items.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
    return items;
}

template <class T, class Item>
T *buffer(int64_t count, Item item) {
    std::vector<T> items(count);
    for (int64_t i = 0; i < count; i++) items[i] = item(i);
    return upload(items);
}

template <class T>
T *zeros(int64_t count) {
    return upload(std::vector<T>(count));
}

static unsigned blocks_for(int64_t threads, int block) { return (threads + block - 1) / block; }
#endif
