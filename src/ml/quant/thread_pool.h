/* Threads that share out the items of a job. A product can take microseconds, so they spin for a
 * moment after each job before they sleep. */
#ifndef TARE_ML_QUANT_THREAD_POOL_H
#define TARE_ML_QUANT_THREAD_POOL_H

#include <tare/base.h>

typedef struct tare_thread_pool tare_thread_pool;
/* As `run_parallel` in a multiplier's options. With NULL, a pool starts its own threads. */
typedef void tare_borrowed_threads(void (*work)(void *), void *context, unsigned threads,
                                   unsigned flags);
typedef void tare_thread_pool_work(const void *job, size_t item);

/* `threads` counts the caller. Close the pool also after a failure. */
tare_status tare_thread_pool_open(tare_thread_pool **out, size_t threads,
                                  tare_borrowed_threads *borrowed);
void tare_thread_pool_close(tare_thread_pool *pool);

/* Returns when every item is done. Each thread starts on the same stretch every time, which keeps
 * its cache warm, and then helps the others. */
void tare_thread_pool_run(tare_thread_pool *pool, tare_thread_pool_work *work, const void *job,
                          size_t items);

/* All the items so far over the caller's: in effect, how many threads have worked. */
double tare_thread_pool_size(const tare_thread_pool *pool);

#endif
