/* Tells the events of a programmer's thought.jsonl to a reader. What a log holds stays text. */
#ifndef EE_AGENTS_PROGRAMMER_OBSERVER_H
#define EE_AGENTS_PROGRAMMER_OBSERVER_H

#include "base/json.h"
#include "worlds/arc/view.h"

/* Starts zeroed but for the first two members. */
typedef struct ee_observer {
    bool technical; /* every member of every event, in place of the account */
    bool color;     /* frames as pictures for a terminal, in place of their runs */

    bool started, ended;
    bool frame_unshown;
    uint8_t frame[EE_ARC_CELLS];
    int64_t steps;
} ee_observer;

/* Adds the text for the next event. Refuses, as EE_BAD_INPUT, what is no event of a log in our
 * format (bad_thought). */
ee_status ee_observer_tell(ee_observer *observer, ee_buffer *out, const json_t *event);

/* Adds the latest frame, unless that was shown already. */
void ee_observer_show_frame(ee_observer *observer, ee_buffer *out);

#endif
