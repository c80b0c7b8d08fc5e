/* Making weights cold by flushing their lines. Unlike reading something larger, that takes no
 * memory, and works however large the caches are. */
#include "ml/quant/multiplier.h"

enum {
    PIECE_BYTES = 1 << 16
};

#if defined(__x86_64__)
#include <cpuid.h>
#include <pthread.h>

static bool flushes_unordered;

/* Once, since under a hypervisor the question takes long. */
static void ask_processor(void)
{
    unsigned a, b, c, d;

    flushes_unordered = __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_CLFLUSHOPT;
}

static void flush(const uint8_t *from, const uint8_t *to)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, ask_processor);
    for (; from < to; from += TARE_BLOCK_BYTES) {
        if (flushes_unordered)
            __asm__ volatile("clflushopt %0" : : "m"(*from));
        else
            __asm__ volatile("clflush %0" : : "m"(*from));
    }
    __asm__ volatile("mfence" : : : "memory");
}
#else
static void flush(const uint8_t *from, const uint8_t *to)
{
    for (; from < to; from += TARE_BLOCK_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"(from));
    __asm__ volatile("dsb sy" : : : "memory");
}
#endif

static void evict_piece(const void *job, size_t piece)
{
    const tare_quantized *matrix = job;
    size_t end = (piece + 1) * PIECE_BYTES;

    flush(matrix->codes + piece * PIECE_BYTES,
          matrix->codes + (end < matrix->bytes ? end : matrix->bytes));
}

void tare_multiplier_evict(tare_multiplier *multiplier, const tare_quantized *matrix)
{
    tare_thread_pool_run(multiplier->pool, evict_piece, matrix,
                         tare_divide_up(matrix->bytes, PIECE_BYTES));
}
