/* Seeded properties of traces: what is written is read back, and no damage passes for an episode.
 */
#include "base/splitmix64.h"
#include "evidence/trace.h"
#include "support/check.h"

#include <math.h>
#include <unistd.h>

enum {
    CELL = 7,
    MOST = 6
};

typedef struct sample {
    ee_path folder, path;
    ee_episodes written, read;
    size_t count;
    size_t ends[MOST]; /* the file's size after each episode */
    ee_buffer bytes;
    ee_trace_reader reader;
} sample;

static void draw_episode(ee_episode *episode, uint64_t *state, uint32_t longest) {
    episode->index = (uint32_t)ee_splitmix64_next(state);
    episode->seed = ee_splitmix64_next(state);
    episode->start = ee_splitmix64_next(state);
    episode->turns = (uint32_t)ee_splitmix64_below(state, longest);
    episode->action_size = (uint32_t)ee_splitmix64_below(state, 20);
    episode->ending = (uint8_t)ee_splitmix64_below(state, 4);
    episode->observations = ee_sha256(state, sizeof *state);
    episode->value_count =
        (uint8_t)(EE_VALUE_OWN + ee_splitmix64_below(state, EE_VALUE_LIMIT - EE_VALUE_OWN + 1));
    if (!episode->ending) {
        memcpy(episode->failure, "agent_crashed", sizeof "agent_crashed");
        ee_buffer_text(&episode->detail, "line 1\n\xff");
    }
    for (size_t i = 0; i < episode->value_count; i++) {
        const double value = (double)ee_splitmix64_below(state, 10);
        episode->values[i] = i > EE_VALUE_RETURN && value == 0 ? NAN : value / 3;
    }
    episode->values[EE_VALUE_RETURN] = 0;
    for (size_t i = 0; i < (size_t)episode->turns * episode->action_size; i++) {
        ee_buffer_add(&episode->actions, &(char){(char)ee_splitmix64_below(state, 3)}, 1);
    }
    for (size_t i = 0; i < episode->turns; i++) {
        const double reward = (double)ee_splitmix64_below(state, 5) / 7 - 0.25;
        ee_buffer_add(&episode->rewards, &reward, sizeof reward);
        episode->values[EE_VALUE_RETURN] += reward;
    }
}

static void write_sample(sample *self, uint64_t seed, uint32_t longest) {
    EE_AUTO(ee_trace_writer_free) ee_trace_writer writer = {0};
    assert_ok(ee_folder_temporary(&self->folder));
    assert_ok(ee_episodes_new(&self->written, MOST));
    assert_ok(ee_episodes_new(&self->read, MOST));
    self->path = ee_path_join(self->folder.text, "trace");
    self->count = 1 + ee_splitmix64_below(&seed, MOST);
    assert_ok(ee_trace_begin(&writer, self->path.text, CELL, 0));
    assert_ok(ee_trace_publish(&writer));
    for (size_t i = 0; i < self->count; i++) {
        draw_episode(&self->written.items[i], &seed, longest);
        assert_ok(ee_trace_append(&writer, &self->written.items[i], 1));
        self->ends[i] = (size_t)lseek(writer.file.descriptor, 0, SEEK_CUR);
    }
    assert_ok(ee_trace_end(&writer));
    assert_ok(ee_file_read(&self->bytes, self->path.text, 1 << 26));
}

static void free_sample(sample *self) {
    ee_tree_remove(self->folder.text);
    ee_episodes_free(&self->written);
    ee_episodes_free(&self->read);
    ee_buffer_free(&self->bytes);
    ee_trace_reader_free(&self->reader);
}

static ee_status read_sample(sample *self, size_t *count) {
    *count = 0;
    EE_TRY(ee_trace_open(&self->reader, self->path.text, CELL));
    EE_TRY(ee_trace_read(&self->reader, self->read.items, count, self->count, NULL));
    return ee_trace_expect_end(&self->reader);
}

static void assert_same_bytes(const ee_buffer *a, const ee_buffer *b) {
    assert_int_equal(a->size, b->size);
    assert_memory_equal(ee_buffer_string(a), ee_buffer_string(b), a->size);
}

static void assert_read_as_written(const sample *self, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ee_episode *a = &self->written.items[i];
        const ee_episode *b = &self->read.items[i];
        assert_true(a->index == b->index && a->seed == b->seed && a->start == b->start &&
                    a->turns == b->turns && a->action_size == b->action_size &&
                    a->ending == b->ending && a->value_count == b->value_count &&
                    ee_digest_equal(&a->observations, &b->observations));
        assert_string_equal(a->failure, b->failure);
        assert_memory_equal(a->values, b->values, a->value_count * sizeof(double));
        assert_same_bytes(&a->actions, &b->actions);
        assert_same_bytes(&a->rewards, &b->rewards);
        assert_same_bytes(&a->detail, &b->detail);
    }
}

TEST(what_is_written_is_read_back) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        EE_AUTO(free_sample) sample self = {0};
        size_t count;
        /* The long ones span several of the compressor's blocks. */
        write_sample(&self, seed, seed % 20 ? 50 : 30000);
        assert_ok(read_sample(&self, &count));
        assert_int_equal(count, self.count);
        assert_read_as_written(&self, count);
        assert_refused(ee_trace_open(&self.reader, self.path.text, CELL + 1), EE_BAD_EVIDENCE,
                       "trace_corrupt");
    }
}

TEST(a_trace_cut_at_any_byte_gives_every_episode_that_was_finished) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        EE_AUTO(free_sample) sample self = {0};
        write_sample(&self, seed, 10);
        for (size_t size = self.bytes.size; size-- > 0;) {
            size_t count;
            size_t finished = 0;
            while (finished < self.count && self.ends[finished] <= size) {
                finished++;
            }
            assert_int_equal(truncate(self.path.text, (off_t)size), 0);
            assert_refused(read_sample(&self, &count), EE_BAD_EVIDENCE, "trace_cut");
            assert_int_equal(count, finished);
            assert_read_as_written(&self, count);
        }
    }
}

TEST(a_flipped_bit_is_refused_or_changes_no_episode) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        EE_AUTO(free_sample) sample self = {0};
        write_sample(&self, seed, 10);
        uint64_t state = seed;
        for (size_t at = 0; at < self.bytes.size; at += 1 + ee_splitmix64_below(&state, 3)) {
            const char stored = self.bytes.data[at];
            self.bytes.data[at] = (char)(stored ^ 1 << ee_splitmix64_below(&state, 8));
            assert_int_equal(unlink(self.path.text), 0);
            assert_ok(ee_file_write(self.path.text, self.bytes.data, self.bytes.size, 0));
            self.bytes.data[at] = stored;
            size_t count;
            const ee_status status = read_sample(&self, &count);
            assert_true(status == EE_OK || status == EE_BAD_EVIDENCE);
            assert_read_as_written(&self, status == EE_OK ? self.count : 0);
        }
    }
}

/* Else two folders with the same episodes could have different digests. */
TEST(a_record_that_is_accepted_has_one_spelling) {
    uint64_t state = 1;
    size_t accepted = 0;
    for (int i = 0; i < 20000; i++) {
        EE_AUTO(ee_episode_free) ee_episode drawn = {0};
        EE_AUTO(ee_episode_free) ee_episode decoded = {0};
        EE_AUTO(ee_buffer_free) ee_buffer record = {0};
        EE_AUTO(ee_buffer_free) ee_buffer again = {0};
        draw_episode(&drawn, &state, 4);
        ee_episode_encode(&again, &drawn);
        ee_buffer_add(&record, again.data, again.size);
        require(record.data);
        record.data[ee_splitmix64_below(&state, record.size)] = (char)ee_splitmix64_next(&state);
        if (ee_episode_decode(&decoded, record.data, record.size) == EE_OK) {
            accepted++;
            ee_buffer_resize(&again, 0);
            ee_episode_encode(&again, &decoded);
            assert_same_bytes(&record, &again);
        }
    }
    assert_in_range(accepted, 1000, 19900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(a_trace_cut_at_any_byte_gives_every_episode_that_was_finished),
        cmocka_unit_test(a_flipped_bit_is_refused_or_changes_no_episode),
        cmocka_unit_test(a_record_that_is_accepted_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
