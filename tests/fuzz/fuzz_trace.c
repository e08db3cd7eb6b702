/* A trace. The input is read as a file, and again after it is compressed: mutations of a zstd frame
 * seldom get past its checksum to the records. */
#include "evidence/trace.h"

#include <sys/mman.h>
#include <unistd.h>

static void require_round_trip(const ee_episode *episode) {
    EE_AUTO(ee_buffer_free) ee_buffer first = {0};
    EE_AUTO(ee_buffer_free) ee_buffer second = {0};
    EE_AUTO(ee_episode_free) ee_episode again = {0};
    ee_episode_encode(&first, episode);
    if (ee_episode_decode(&again, first.data, first.size) != EE_OK) {
        __builtin_trap();
    }
    ee_episode_encode(&second, &again);
    if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0) {
        __builtin_trap();
    }
}

static void read_all(const void *bytes, size_t size) {
    EE_AUTO(ee_close) int file = memfd_create("trace", 0);
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    if (ee_write_all(file, bytes, size, "memory") != EE_OK ||
        ee_trace_open(&reader, ee_path_of("/proc/self/fd/%d", file).text, 0) != EE_OK) {
        return;
    }
    size_t count = 1;
    for (int i = 0; i < 100 && count && ee_trace_read(&reader, &episode, &count, 1, NULL) == EE_OK;
         i++) {
        if (count) {
            require_round_trip(&episode);
        }
    }
    ee_trace_expect_end(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char head[20] = "EETRACE\0\1";
    EE_AUTO(ee_buffer_free) ee_buffer plain = {0};
    EE_AUTO(ee_buffer_free) ee_buffer packed = {0};
    EE_AUTO(ee_episode_free) ee_episode episode = {0};
    if (ee_episode_decode(&episode, data, size) == EE_OK) {
        require_round_trip(&episode);
    }
    read_all(data, size);
    ee_buffer_add(&plain, head, sizeof head);
    ee_buffer_add(&plain, data, size);
    const size_t room = ZSTD_compressBound(plain.size);
    char *frame = ee_buffer_reserve(&packed, room);
    read_all(frame, ZSTD_compress(frame, room, plain.data, plain.size, -1));
    return 0;
}
