#include "base/memo.h"

void ee_memo_free(ee_memo *memo) {
    json_decref(memo->answers);
    memo->answers = NULL;
}

/* With the lock held, which it gives up while it waits or finds. An entry is null meanwhile, and
 * then a list of the answer. */
static ee_status look_up(json_t **out, ee_memo *memo, const char *key, ee_memo_finder *find,
                         const void *context) {
    if (!memo->answers) {
        memo->answers = json_object();
    }
    const ee_digest digest = ee_sha256(key, strlen(key)); /* a path need not be UTF-8 */
    const ee_hex name = ee_digest_hex(&digest);
    while (json_is_null(json_object_get(memo->answers, name.text))) {
        pthread_cond_wait(&memo->found, &memo->lock);
    }
    if (!json_object_get(memo->answers, name.text)) {
        EE_TRY(ee_json_set(memo->answers, name.text, json_null()));
        pthread_mutex_unlock(&memo->lock);
        json_t *found = NULL;
        const ee_status status = find(&found, context);
        pthread_mutex_lock(&memo->lock);
        pthread_cond_broadcast(&memo->found);
        json_object_del(memo->answers, name.text);
        EE_TRY(status);
        EE_TRY(ee_json_set(memo->answers, name.text, json_pack("[o]", found)));
    }
    return ee_json_give(
        out, json_deep_copy(json_array_get(json_object_get(memo->answers, name.text), 0)));
}

ee_status ee_memo_get(json_t **out, ee_memo *memo, const char *key, ee_memo_finder *find,
                      const void *context) {
    if (!memo) {
        return find(out, context);
    }
    pthread_mutex_lock(&memo->lock);
    const ee_status status = look_up(out, memo, key, find, context);
    pthread_mutex_unlock(&memo->lock);
    return status;
}
