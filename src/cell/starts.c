#include "cell/starts.h"

#include "cell/loop.h"

#include <stdlib.h>

enum {
    TOTAL_LIMIT = 8000000
};

static int ascending(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void ee_starts_tidy(ee_starts *starts) {
    qsort(starts->items, starts->count, sizeof *starts->items, ascending);
    size_t kept = 0;
    for (size_t i = 0; i < starts->count; i++) {
        if (kept == 0 || starts->items[i] != starts->items[kept - 1]) {
            starts->items[kept++] = starts->items[i];
        }
    }
    starts->count = kept;
}

bool ee_starts_contain(const ee_starts *starts, uint64_t start) {
    return starts->count && bsearch(&start, starts->items, starts->count, sizeof start, ascending);
}

bool ee_starts_are_foreign(const ee_protocol *protocol) {
    for (size_t i = 0; i < protocol->player_count; i++) {
        const ee_training_worlds *worlds = &protocol->players[i].trained_on;
        for (size_t j = 0; j < worlds->count; j++) {
            if (worlds->items[j].world.kind->foreign) {
                return true;
            }
        }
    }
    return false;
}

static ee_path stored_name(size_t player) {
    return ee_path_of("inputs/starts/%zu.bin", player);
}

typedef ee_status source(ee_starts *out, ee_runtime *runtime, size_t player, size_t room);

static ee_status reset_worlds(ee_starts *out, ee_runtime *runtime, size_t player, size_t room) {
    (void)room;
    const ee_training_worlds *worlds = &runtime->protocol->players[player].trained_on;
    const ee_player nobody = {.name = "", .width = 1};
    for (size_t i = 0; i < worlds->count; i++) {
        const ee_training_world *item = &worlds->items[i];
        EE_AUTO(ee_loop_close) ee_loop loop = {0};
        EE_TRY(ee_loop_open(&loop, runtime, &(ee_cell){.world = &item->world, .player = &nobody}));
        for (uint64_t n = 0; n < item->count; n++) {
            EE_TRY(ee_pool_check_stop(&runtime->pool));
            EE_TRY(ee_loop_start(&out->items[out->count++], &loop, item->seeds.first + n));
        }
    }
    return EE_OK;
}

static ee_status read_file(ee_starts *out, ee_runtime *runtime, size_t player, size_t room) {
    EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
    EE_TRY(ee_file_read(&bytes, ee_path_join(runtime->folder, stored_name(player).text).text,
                        room * sizeof *out->items));
    out->count = bytes.size / sizeof *out->items;
    memcpy(out->items, bytes.data, bytes.size);
    return EE_OK;
}

static const json_t *declaration(const ee_player *player) {
    return json_object_get(player->entry, "trained_on");
}

static ee_status fill(json_t **out, ee_runtime *runtime, source *obtain) {
    const ee_player *players = runtime->protocol->players;
    size_t total = 0;
    *out = json_object();
    for (size_t i = 0; i < runtime->protocol->player_count; i++) {
        ee_starts *starts = &runtime->starts[i];
        if (i && json_equal(declaration(&players[i - 1]), declaration(&players[i]))) {
            *starts = (ee_starts){starts[-1].items, starts[-1].count, true};
            continue;
        }
        size_t room = 0;
        for (size_t j = 0; j < players[i].trained_on.count; j++) {
            room += players[i].trained_on.items[j].count;
        }
        total += room;
        if (total > TOTAL_LIMIT) {
            return ee_fail(EE_BAD_INPUT, "out_of_range",
                           "all \"trained_on\" together may list %d seeds", TOTAL_LIMIT);
        }
        if (room) {
            EE_NEW(starts->items, room);
            EE_TRY(obtain(starts, runtime, i, room));
            ee_starts_tidy(starts);
            const ee_digest digest =
                ee_sha256(starts->items, starts->count * sizeof *starts->items);
            EE_TRY(ee_json_set(*out, stored_name(i).text, ee_json_hex(&digest)));
        }
    }
    return EE_OK;
}

ee_status ee_starts_find(json_t **out, ee_runtime *runtime) {
    return fill(out, runtime, reset_worlds);
}

ee_status ee_starts_load(json_t **out, ee_runtime *runtime) {
    return fill(out, runtime, read_file);
}

static ee_status take_none(ee_starts *out, ee_runtime *runtime, size_t player, size_t room) {
    (void)out;
    (void)runtime;
    (void)player;
    (void)room;
    return EE_OK;
}

ee_status ee_starts_check(ee_runtime *runtime) {
    json_auto_t *digests = NULL;
    return fill(&digests, runtime, take_none);
}

ee_status ee_starts_store(const ee_runtime *runtime) {
    for (size_t i = 0; i < runtime->protocol->player_count; i++) {
        const ee_starts *starts = &runtime->starts[i];
        if (starts->count && !starts->borrowed) {
            const ee_path path = ee_path_join(runtime->folder, stored_name(i).text);
            EE_TRY(ee_file_write(path.text, starts->items, starts->count * sizeof *starts->items,
                                 EE_WRITE_REPLACE | EE_WRITE_PARENTS));
        }
    }
    return EE_OK;
}
