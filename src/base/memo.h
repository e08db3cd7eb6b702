/* Answers that are costly to find and hold for a whole run. Any thread may ask. */
#ifndef EE_BASE_MEMO_H
#define EE_BASE_MEMO_H

#include "base/json.h"

#include <pthread.h>

/* Starts as EE_MEMO_EMPTY. */
typedef struct ee_memo {
    pthread_mutex_t lock;
    pthread_cond_t found;
    json_t *answers;
} ee_memo;

#define EE_MEMO_EMPTY ((ee_memo){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

void ee_memo_free(ee_memo *memo);

/* Gives a new copy of the answer under `key`, and calls `find` if there is none yet. Threads that
 * want the same key wait meanwhile. A failure is not kept, and a NULL memo keeps nothing. */
typedef ee_status ee_memo_finder(json_t **out, const void *context);
ee_status ee_memo_get(json_t **out, ee_memo *memo, const char *key, ee_memo_finder *find,
                      const void *context);

#endif
