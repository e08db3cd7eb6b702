/* Every backend carries these in its environment and its arguments. No agent may ever see them. */
#ifndef EE_WORLDS_ROOM_CANARIES_H
#define EE_WORLDS_ROOM_CANARIES_H

#define EE_CANARY_ENVIRONMENT "canary-in-the-environment-of-the-backend"
#define EE_CANARY_ARGUMENT "canary-in-the-arguments-of-the-backend"

#endif
