#include "agents/isolation/consumer.h"

#include "agents/remote/remote.h"
#include "base/text.h"

#include <stdio.h>

enum {
    LINE_LIMIT = 256,
    ACK_SECONDS = 2
};

ee_status ee_consumer_start(ee_consumer *consumer, const ee_host *host, const char *mode,
                            const char *bubblewrap) {
    *consumer =
        (ee_consumer){.host = *host, .wire.line_limit = LINE_LIMIT, .ack_seconds = ACK_SECONDS};
    ee_hash_start(&consumer->transcript);
    EE_TRY(ee_decoys_open(&consumer->decoys));
    consumer->host.base = consumer->decoys.folder.text;
    consumer->command = json_pack("[ss]", "./probe", mode);
    json_array_extend(consumer->command, consumer->decoys.words);
    json_auto_t *entry = json_pack("{sO}", "command", consumer->command);
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.bubblewrap = bubblewrap};
    return entry ? ee_remote_start(&consumer->wire.child, &sandbox, entry, &consumer->host)
                 : ee_fail_memory();
}

void ee_consumer_close(ee_consumer *consumer) {
    ee_wire_close(&consumer->wire);
    ee_decoys_close(&consumer->decoys);
    json_decref(consumer->command);
    consumer->command = NULL;
}

void ee_tick_write(ee_buffer *out, uint64_t number, int64_t time_ns) {
    ee_buffer_resize(out, 0);
    ee_buffer_text(out, "{\"seq\":");
    ee_text_u64(out, number);
    ee_buffer_text(out, ",\"sim_time_ns\":");
    ee_text_u64(out, (uint64_t)time_ns);
    ee_buffer_text(out, ",\"v\":1}\n");
}

static ee_status name_fault(ee_status status) {
    static const char *const names[][2] = {{"child_timeout", "ack_timeout"},
                                           {"child_bad_answer", "ack_mismatch"},
                                           {"child_line_too_long", "ack_mismatch"}};
    ee_error *error = ee_last_error();
    for (size_t i = 0; status == EE_CHILD_FAILED && i < EE_COUNT(names); i++) {
        if (strcmp(error->code, names[i][0]) == 0) {
            snprintf(error->code, sizeof error->code, "%s", names[i][1]);
        }
    }
    return ee_child_blame(status, "consumer", EE_AGENT_FAILED);
}

ee_status ee_consumer_send(ee_consumer *consumer, const char *line, size_t size) {
    ee_wire *wire = &consumer->wire;
    wire->timeout = wire->sent ? consumer->ack_seconds : ee_default_limits.startup_seconds;
    ee_hash_add(&consumer->transcript, line, size);
    json_auto_t *answer = NULL;
    ee_status status = ee_wire_send_line(wire, line, size);
    status = status ? status : ee_wire_receive(wire, &answer);
    if (status != EE_OK) {
        return name_fault(status);
    }
    if (json_object_size(answer) == 2) {
        return EE_OK;
    }
    return ee_json_is(answer, "refused", "unexpected_fields")
               ? ee_child_fail(wire->child, "unexpected_fields",
                               "the consumer was sent more than the time")
               : ee_child_fail(wire->child, "ack_mismatch",
                               "the consumer answered with more than \"v\" and \"ack\"");
}

ee_status ee_consumer_tick(ee_consumer *consumer, int64_t time_ns) {
    ee_buffer *line = &consumer->wire.message;
    ee_tick_write(line, consumer->wire.sent, time_ns);
    EE_TRY(ee_buffer_status(line));
    return ee_consumer_send(consumer, line->data, line->size);
}
