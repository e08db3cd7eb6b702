/* The table of agent kinds. */
#ifndef EE_AGENTS_AGENTS_H
#define EE_AGENTS_AGENTS_H

#include "contract/agent.h"

/* NULL ends it. */
extern const ee_agent_kind *const ee_agent_kinds[];

/* Finds an entry's kind, checks the entry and describes it. `more` holds the keys that the caller
 * reads itself. Even after a failure the caller releases facts->inputs. */
ee_status ee_agent_describe(const ee_agent_kind **kind, ee_agent_facts *facts, const json_t *entry,
                            const ee_field *more);

#endif
