/* Preloaded into a run of LiteRT, to see what each event wrote.
 *
 * XNNPACK reads the clock after each operator. Here the n-th reading is n microseconds after the
 * one before, so an event's duration tells which reading ended it. Each reading also saves what has
 * changed in the aligned allocations, which hold the tensors. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_BLOCKS = 8192, ALIGNMENT = 16, MARGIN = 256 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void probe_start(const char *path);
void probe_stop(void);

static struct block {
    char *memory, *copy;
    size_t size;
} blocks[MOST_BLOCKS];
static size_t block_count;
static uint64_t readings;
static FILE *log_file;

void probe_start(const char *path) {
    log_file = fopen(path, "wb");
}

void probe_stop(void) {
    FILE *file = log_file;
    log_file = NULL;
    block_count = 0;
    if (fclose(file) != 0)
        abort();
}

void *aligned_alloc(size_t alignment, size_t size) {
    char *memory = __libc_memalign(alignment, size);
    if (memory && log_file && block_count < MOST_BLOCKS)
        blocks[block_count++] = (struct block){memset(memory, 0, size), calloc(size + 1, 1), size};
    return memory;
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : 1;
}

void free(void *memory) {
    for (size_t i = 0; i < block_count; i++)
        if (blocks[i].memory == memory) {
            __libc_free(blocks[i].copy);
            blocks[i] = blocks[--block_count];
        }
    __libc_free(memory);
}

/* A record is the reading's number, where the change starts and ends in the bytes around it, and
 * their size. Those bytes follow. */
static void save_change(struct block *block) {
    if (memcmp(block->memory, block->copy, block->size) == 0)
        return;
    size_t first = 0;
    size_t end = block->size;
    while (block->memory[first] == block->copy[first])
        first++;
    while (block->memory[end - 1] == block->copy[end - 1])
        end--;
    const size_t changed[] = {first, end};
    first = first > MARGIN ? (first - MARGIN) / ALIGNMENT * ALIGNMENT : 0;
    end = end + MARGIN < block->size ? end + MARGIN : block->size;
    const uint64_t head[] = {readings, changed[0] - first, changed[1] - first, end - first};
    if (!fwrite(head, sizeof head, 1, log_file) ||
        !fwrite(block->memory + first, end - first, 1, log_file))
        abort();
    memcpy(block->copy, block->memory, block->size);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!log_file)
        return (int)syscall(SYS_clock_gettime, clock, time);
    readings++;
    for (size_t i = 0; i < block_count; i++)
        save_change(&blocks[i]);
    uint64_t microseconds = readings * (readings + 1) / 2;
    *time =
        (struct timespec){(time_t)(microseconds / 1000000), (long)(microseconds % 1000000 * 1000)};
    return 0;
}
