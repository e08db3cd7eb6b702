#include "evidence/episode.h"

#include <math.h>
#include <stdlib.h>

typedef struct __attribute__((packed)) stored_head {
    uint32_t index;
    uint64_t seed;
    uint64_t start;
    uint32_t turns;
    uint32_t action_size;
    uint8_t ending;
    uint8_t failure_size;
    uint8_t stored_values;
    uint8_t observations[EE_DIGEST_SIZE];
} stored_head;

static const uint64_t QUIET_NAN = 0x7ff8000000000000;

void ee_episode_free(ee_episode *episode) {
    ee_buffer_free(&episode->actions);
    ee_buffer_free(&episode->rewards);
    ee_buffer_free(&episode->detail);
}

ee_status ee_episodes_new(ee_episodes *out, size_t count) {
    EE_NEW(out->items, count);
    out->count = count;
    return EE_OK;
}

void ee_episodes_free(ee_episodes *episodes) {
    for (size_t i = 0; i < episodes->count; i++) {
        ee_episode_free(&episodes->items[i]);
    }
    free(episodes->items);
    *episodes = (ee_episodes){0};
}

void ee_episode_encode(ee_buffer *out, const ee_episode *episode) {
    stored_head head = {.index = episode->index,
                        .seed = episode->seed,
                        .start = episode->start,
                        .turns = episode->turns,
                        .action_size = episode->action_size,
                        .ending = episode->ending,
                        .failure_size = (uint8_t)strlen(episode->failure),
                        .stored_values = (uint8_t)(episode->value_count - 1)};
    memcpy(head.observations, episode->observations.bytes, EE_DIGEST_SIZE);
    ee_buffer_add(out, &head, sizeof head);
    ee_buffer_text(out, episode->failure);
    for (size_t i = 0; i < episode->value_count; i++) {
        /* Processors differ in the bits of the NaNs that they produce. */
        const double value = isnan(episode->values[i]) ? NAN : episode->values[i];
        ee_buffer_add(out, &value, i == EE_VALUE_RETURN ? 0 : sizeof value);
    }
    ee_buffer_add(out, episode->actions.data, episode->actions.size);
    ee_buffer_add(out, episode->rewards.data, episode->rewards.size);
}

static ee_status corrupt(const char *what) {
    return ee_fail(EE_BAD_EVIDENCE, "trace_corrupt", "an episode's record %s", what);
}

static const char *take(ee_buffer *out, const char *at, size_t size) {
    ee_buffer_resize(out, 0);
    ee_buffer_add(out, at, size);
    return at + size;
}

static ee_status decode_values(ee_episode *out, const char *at) {
    for (size_t i = 0; i < out->value_count; i++) {
        if (i != EE_VALUE_RETURN) {
            memcpy(&out->values[i], at, sizeof(double));
            at += sizeof(double);
        }
    }
    at = take(&out->actions, at, (size_t)out->turns * out->action_size);
    take(&out->rewards, at, out->turns * sizeof(double));
    double total = 0;
    for (size_t i = 0; i < out->turns; i++) {
        double reward;
        memcpy(&reward, at + i * sizeof reward, sizeof reward);
        total += reward;
    }
    out->values[EE_VALUE_RETURN] = total;
    for (size_t i = 0; i < out->value_count; i++) {
        if (isinf(out->values[i]) || (i < EE_VALUE_SUCCESS && isnan(out->values[i]))) {
            return corrupt("holds a number that is not finite");
        }
        uint64_t bits;
        memcpy(&bits, &out->values[i], sizeof bits);
        if (isnan(out->values[i]) && bits != QUIET_NAN) {
            return corrupt("spells a missing value in another way than a run does");
        }
    }
    EE_TRY(ee_buffer_status(&out->actions));
    return ee_buffer_status(&out->rewards);
}

ee_status ee_episode_decode(ee_episode *out, const void *bytes, size_t size) {
    stored_head head;
    if (size < sizeof head) {
        return corrupt("is cut short");
    }
    memcpy(&head, bytes, sizeof head);
    if (head.ending > EE_ENDED_RESIGNED || head.failure_size >= sizeof out->failure ||
        (!head.ending && !head.failure_size) || head.stored_values < EE_VALUE_OWN - 1 ||
        head.stored_values >= EE_VALUE_LIMIT || head.turns > EE_RECORD_LIMIT) {
        return corrupt("has a field out of range");
    }
    if (size != sizeof head + head.failure_size + head.stored_values * sizeof(double) +
                    (uint64_t)head.turns * (head.action_size + sizeof(double))) {
        return corrupt("is not of its stated size");
    }
    out->index = head.index;
    out->seed = head.seed;
    out->start = head.start;
    out->turns = head.turns;
    out->action_size = head.action_size;
    out->ending = head.ending;
    out->value_count = head.stored_values + 1;
    memcpy(out->observations.bytes, head.observations, EE_DIGEST_SIZE);
    const char *at = (const char *)bytes + sizeof head;
    memcpy(out->failure, at, head.failure_size);
    out->failure[head.failure_size] = '\0';
    if (strspn(out->failure, "abcdefghijklmnopqrstuvwxyz0123456789_") != head.failure_size) {
        return corrupt("names its failure with no code");
    }
    return decode_values(out, at + head.failure_size);
}
