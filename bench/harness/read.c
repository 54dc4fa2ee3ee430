/* Read every byte once, and do as little with it as will keep the loads. */
#include <stddef.h>
#include <stdint.h>

#ifdef __AVX2__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

#define CHUNK_BYTES (1 << 20)
#define CHAINS 4

static uint64_t read_chunk(const unsigned char *bytes, size_t size) {
    words chains[CHAINS] = {{0}};
    uint64_t seen = 0;
    size_t at = 0;
    for (; at < size && (uintptr_t)(bytes + at) % VECTOR_BYTES; at++) seen |= bytes[at];
    for (; at + sizeof chains <= size; at += sizeof chains)
        for (int chain = 0; chain < CHAINS; chain++)
            chains[chain] |= ((const words *)(bytes + at))[chain];
    for (; at < size; at++) seen |= bytes[at];
    for (int chain = 0; chain < CHAINS; chain++)
        for (int lane = 0; lane < VECTOR_BYTES / 8; lane++) seen |= chains[chain][lane];
    return seen;
}

uint64_t read_bytes(const unsigned char *bytes, size_t size, int threads) {
    uint64_t seen = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(| : seen)
    for (size_t at = 0; at < size; at += CHUNK_BYTES)
        seen |= read_chunk(bytes + at, size - at < CHUNK_BYTES ? size - at : CHUNK_BYTES);
    return seen;
}
