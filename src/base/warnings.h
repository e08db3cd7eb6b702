/* What a user should know, though the work goes on. */
#ifndef EE_BASE_WARNINGS_H
#define EE_BASE_WARNINGS_H

#include "base/json.h"

#include <pthread.h>

enum {
    EE_WARNING_LIMIT = 200
};

/* Starts as EE_WARNINGS_EMPTY. Any thread may add to it. */
typedef struct ee_warnings {
    pthread_mutex_t mutex;
    json_t *sentences; /* an array, or NULL while there are none */
    size_t shown;
} ee_warnings;

#define EE_WARNINGS_EMPTY ((ee_warnings){PTHREAD_MUTEX_INITIALIZER})

/* Adds a sentence that names the cause and the cure. Repeats and those past the limit are dropped,
 * and so is everything if `warnings` is NULL. */
EE_PRINTF(2, 3) ee_status ee_warn(ee_warnings *warnings, const char *format, ...);
/* Adds an array of sentences that an earlier run stored, or NULL. */
ee_status ee_warnings_adopt(ee_warnings *warnings, const json_t *sentences);
/* Hands over those that were not shown yet. Call it while no other thread adds any. */
void ee_warnings_show(ee_warnings *warnings, void (*show)(void *user, const char *sentence),
                      void *user);
void ee_warnings_free(ee_warnings *warnings);

#endif
