/* The wire: JSON lines to and from a child, {"v":1,"seq":n,...} answered by {"v":1,"ack":n,...}.
 *
 *     EE_AUTO(ee_wire_close) ee_wire wire = {.timeout = 2, .line_limit = 256};
 *     EE_TRY(ee_sandbox_start(&wire.child, &sandbox, command));
 *     EE_TRY(ee_wire_ask(&wire, &answer, json_pack("{ss}", "op", "step")));
 *
 * A child that fails to answer is ended, and that is EE_CHILD_FAILED. So is an answer with an
 * "error" text, whose code is child_crashed, or child_memory or child_scratch if its "limit" is
 * "memory" or "scratch". */
#ifndef EE_PROCESS_WIRE_H
#define EE_PROCESS_WIRE_H

#include "process/child.h"
#include "process/frames.h"

/* Sees each answer first. If that is a request, such as "complete", it sets *reply to a new object.
 * The wire sends its members as the next message, and waits for the answer to that instead. Time
 * spent here is not the child's. A failure is passed on. */
typedef ee_status ee_wire_server(void *context, json_t **reply, const json_t *answer);

/* The caller sets the first five members, and may change them between messages. */
typedef struct ee_wire {
    ee_child *child;       /* the wire owns it */
    double timeout;        /* seconds from sending a message to its final answer */
    size_t line_limit;     /* bytes in an answer */
    ee_wire_server *serve; /* or NULL */
    void *context;

    uint64_t sent; /* messages so far, which is the next one's "seq" */
    double deadline;
    ee_buffer message, scratch;
    uint32_t frame_count; /* of the message under way, if that is a frame; else 0 */
    ee_frame_body frame;  /* the last answer, if that was a frame; it lasts until the next one */
} ee_wire;

void ee_wire_close(ee_wire *wire);

/* Sends the members of an object, which it takes over, and receives the answer. NULL members are
 * out_of_memory, so the result of json_pack can be passed unchecked. */
ee_status ee_wire_ask(ee_wire *wire, json_t **answer, json_t *members);

/* The same in parts, with no JSON tree for the message. The buffer holds {"v":1,"seq":n and the
 * caller adds each member as ,"key":value before it sends. */
ee_buffer *ee_wire_begin(ee_wire *wire);
/* Or it holds a frame's header, and the caller adds columns of `count` values, at least one. */
ee_buffer *ee_wire_begin_frame(ee_wire *wire, size_t count);
ee_status ee_wire_send(ee_wire *wire);

/* Sends a whole message as the caller spelled it, line feed included. Its "seq" is wire->sent. */
ee_status ee_wire_send_line(ee_wire *wire, const char *line, size_t size);

/* The answer to the last message: a new object, with "v" and "ack" checked and left in it. Other
 * keys are the caller's to check. `answer` may be NULL. A frame may be answered by a frame, which
 * leaves *answer NULL. */
ee_status ee_wire_receive(ee_wire *wire, json_t **answer);

/* Parses a line as ee_json_parse does, but passes over long base64 at the speed of memcpy. */
ee_status ee_wire_parse(json_t **out, const char *line, size_t size, ee_buffer *scratch);

#endif
