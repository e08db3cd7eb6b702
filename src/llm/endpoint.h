/* The chat-completions endpoint that an agent finds on its sandbox's loopback. Each connection has
 * a thread, and each call goes to the agent's service. docs/reference/providers.md describes it. */
#ifndef EE_LLM_ENDPOINT_H
#define EE_LLM_ENDPOINT_H

#include "process/sandbox.h"

typedef struct ee_endpoint ee_endpoint;

/* Gives the sandbox a port for the endpoint, and the variables by which clients find it. */
ee_status ee_endpoint_announce(ee_sandbox *sandbox);

/* Serves a child of such a sandbox, whose time stands still while it waits for the model. With no
 * `service`, every call is refused. */
ee_status ee_endpoint_open(ee_endpoint **out, ee_child *child, ee_service *service);
/* Close the child first. Calls that have reached the model are seen to their end. */
void ee_endpoint_close(ee_endpoint **endpoint);

/* From now on these lanes pay. Before the first turn, every call is refused. */
ee_status ee_endpoint_begin_turn(ee_endpoint *self, ee_turn *const *turns, size_t count);

/* Yields `status`, unless a call has failed in a way that is not for the agent to handle. That
 * failure then takes its place, whatever the agent made of it. NULL is fine. */
ee_status ee_endpoint_check(ee_endpoint *self, ee_status status);

#endif
