#include "llm/endpoint.h"

#include "base/text.h"
#include "llm/answer.h"
#include "llm/chat.h"
#include "llm/libraries.h"

#include <poll.h>
#include <stdlib.h>

#define PORT "11435"

enum {
    CONNECTION_LIMIT = 512,
    BUFFERED_LIMIT = 128 << 20 /* bytes of all requests under way */
};

/* One request, from its first byte to its answer. */
typedef struct exchange {
    ee_buffer body;
    bool too_large;

    /* While its call is under way, or if its client did not wait for the reply. */
    struct exchange *next;
    int socket; /* -1 once the call has ended */
    json_t *request, *reply;
    int64_t lane;
    bool claimed;
} exchange;

struct ee_endpoint {
    struct MHD_Daemon *daemon;
    ee_service *service;
    ee_stopwatch waiting;
    _Atomic bool closing;
    _Atomic size_t buffered;
    _Atomic ee_status failure;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t ended;
    ee_error error;
    ee_buffer payers;  /* of type payer */
    size_t unassigned; /* the calls of this turn that named no lane */
    exchange *calls;
};

typedef struct payer {
    int64_t lane, episode;
} payer;

ee_status ee_endpoint_announce(ee_sandbox *sandbox) {
    sandbox->port = PORT;
    EE_TRY(ee_sandbox_set(sandbox, "OPENAI_BASE_URL", "http://127.0.0.1:" PORT "/v1"));
    return ee_sandbox_set(sandbox, "OPENAI_API_KEY", "echoexam-needs-no-key");
}

/* A call that names no lane goes to each in turn, and its receipt may lie with any of them. */
static ee_status choose_episodes(ee_buffer *out, ee_endpoint *self, int64_t lane) {
    const payer *payers = (const payer *)self->payers.data;
    const size_t count = self->payers.size / sizeof *payers;
    const size_t first = lane < 0 ? self->unassigned++ : 0;
    for (size_t i = 0; i < count; i++) {
        const payer *one = &payers[(first + i) % count];
        if (lane < 0 || lane == one->lane) {
            ee_buffer_add(out, &one->episode, sizeof one->episode);
        }
    }
    if (!out->size) {
        return ee_fail(EE_BAD_INPUT, "model_out_of_turn",
                       "the model serves only a lane whose turn it is, and only in an exam; call "
                       "it in reset, act or end, not while the agent is being made");
    }
    return ee_buffer_status(out);
}

static bool has_hung_up(const exchange *call) {
    return call->socket < 0 || poll(&(struct pollfd){call->socket, POLLRDHUP}, 1, 0) > 0;
}

static void unlist(ee_endpoint *self, const exchange *call) {
    exchange **at = &self->calls;
    while (*at != call) {
        at = &(*at)->next;
    }
    *at = call->next;
}

static void free_exchange(exchange *call) {
    ee_buffer_free(&call->body);
    json_decref(call->request);
    json_decref(call->reply);
    free(call);
}

/* A client that tires of our queue hangs up and asks again. It gets the reply to its first try, so
 * that it pays once, and a rerun, where nothing waits, makes the same calls. */
static void claim_earlier_try(ee_endpoint *self, exchange *call) {
    exchange *earlier = self->calls;
    while (earlier && (earlier == call || earlier->claimed || earlier->lane != call->lane ||
                       !json_equal(earlier->request, call->request) || !has_hung_up(earlier))) {
        earlier = earlier->next;
    }
    if (!earlier) {
        return;
    }
    earlier->claimed = true;
    while (earlier->socket >= 0) {
        pthread_cond_wait(&self->ended, &self->mutex);
    }
    call->reply = json_incref(earlier->reply);
    unlist(self, earlier);
    free_exchange(earlier);
}

/* Gives the call's reply, and takes over *held if the client is gone. */
static ee_status make_call(ee_endpoint *self, json_t **reply, exchange **held, bool chat,
                           bool again) {
    exchange *call = *held;
    EE_AUTO(ee_buffer_free) ee_buffer episodes = {0};
    pthread_mutex_lock(&self->mutex);
    call->next = self->calls;
    self->calls = call;
    if (again) {
        claim_earlier_try(self, call);
    }
    ee_status status = call->reply ? EE_OK : choose_episodes(&episodes, self, call->lane);
    pthread_mutex_unlock(&self->mutex);

    if (status == EE_OK && !call->reply) {
        const ee_model_call asked = {
            call->request,  (const int64_t *)episodes.data, episodes.size / sizeof(int64_t), chat,
            .beside = true, .abandoned = &self->closing};
        status = self->service->call(self->service, &call->reply, &asked);
    }
    *reply = json_incref(call->reply);

    pthread_mutex_lock(&self->mutex);
    if (call->claimed || (call->reply && has_hung_up(call))) {
        self->buffered -= call->body.size;
        ee_buffer_free(&call->body);
        *held = NULL;
    } else {
        unlist(self, call);
    }
    call->socket = -1;
    pthread_cond_broadcast(&self->ended);
    pthread_mutex_unlock(&self->mutex);
    return status;
}

static ee_status read_lane(int64_t *out, struct MHD_Connection *connection) {
    const char *text = ee_mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "Echoexam-Lane");
    uint64_t lane = 0;
    if (text && (!ee_parse_u64(&lane, text) || lane > UINT32_MAX)) {
        return ee_fail(EE_BAD_INPUT, "wrong_type", "Echoexam-Lane must be a lane's number");
    }
    *out = text ? (int64_t)lane : -1;
    return EE_OK;
}

static ee_status complete(ee_endpoint *self, ee_http_answer *out, exchange **held,
                          struct MHD_Connection *connection, bool chat) {
    exchange *call = *held;
    json_auto_t *sent = NULL;
    EE_TRY(read_lane(&call->lane, connection));
    EE_TRY(ee_chat_parse(&sent, ee_buffer_string(&call->body), call->body.size));
    if (chat) {
        EE_TRY(ee_json_locate(ee_chat_read(&call->request, sent), "the request", NULL));
    } else {
        call->request = json_incref(sent);
    }
    call->socket =
        ee_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    /* OpenAI's clients count their tries, so the same words asked anew are a call of their own. */
    const char *tries =
        ee_mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "X-Stainless-Retry-Count");
    json_auto_t *reply = NULL;
    ee_stopwatch_hold(&self->waiting, 1);
    const ee_status status = make_call(self, &reply, held, chat, tries && strcmp(tries, "0") != 0);
    ee_stopwatch_hold(&self->waiting, -1);
    EE_TRY(status);
    if (chat) {
        return ee_answer_chat(out, reply, sent);
    }
    ee_answer_json(out, json_incref(reply));
    return EE_OK;
}

static void keep_failure(ee_endpoint *self, ee_status status) {
    pthread_mutex_lock(&self->mutex);
    /* An interruption is often another failure's doing, which says more. */
    if (self->failure == EE_OK || self->failure == EE_INTERRUPTED) {
        self->error = *ee_last_error();
        self->failure = status;
    }
    pthread_mutex_unlock(&self->mutex);
}

static void route(ee_endpoint *self, ee_http_answer *out, exchange **held,
                  struct MHD_Connection *connection, const char *method, const char *url) {
    const bool post = strcmp(method, "POST") == 0;
    const bool chat = strcmp(url, "/v1/chat/completions") == 0;
    if (strcmp(method, "GET") == 0 && strcmp(url, "/v1/models") == 0) {
        ee_answer_json(out,
                       json_pack("{ss s[{ss ss si ss}]}", "object", "list", "data", "id", "model",
                                 "object", "model", "created", 0, "owned_by", "echoexam"));
        return;
    }
    if (!post || !(chat || strcmp(url, "/v1/echoexam/complete") == 0)) {
        ee_answer_error(out, 404, "route_unknown",
                        "echoexam serves POST /v1/chat/completions and GET /v1/models");
        return;
    }
    if ((*held)->too_large) {
        ee_answer_error(out, 413, "request_too_large",
                        "a request may have 8 MiB, and those under way 128 MiB together");
        return;
    }
    const ee_status status = self->failure ? EE_OK : complete(self, out, held, connection, chat);
    if (status == EE_BAD_INPUT) {
        ee_answer_error(out, 400, ee_last_error_code(), ee_last_error_message());
    } else if (status != EE_OK) {
        keep_failure(self, status);
    }
    if (self->failure) {
        /* Our messages name paths, so the agent gets none of them. */
        ee_answer_error(out, 503, "stopped", "echoexam serves this agent no further");
    }
}

static enum MHD_Result send_answer(struct MHD_Connection *connection, ee_http_answer *answer) {
    struct MHD_Response *response =
        answer->body.failed ? NULL
                            : ee_mhd.create_response_from_buffer(
                                  answer->body.size, answer->body.data, MHD_RESPMEM_MUST_COPY);
    ee_buffer_free(&answer->body);
    if (!response) {
        return MHD_NO;
    }
    ee_mhd.add_response_header(response, "Content-Type",
                               answer->events ? "text/event-stream" : "application/json");
    /* Whatever was worth another try has had it. */
    if (answer->status != 200) {
        ee_mhd.add_response_header(response, "X-Should-Retry", answer->retry ? "true" : "false");
    }
    const enum MHD_Result result = ee_mhd.queue_response(connection, answer->status, response);
    ee_mhd.destroy_response(response);
    return result;
}

static void receive(ee_endpoint *self, exchange *call, const char *bytes, size_t size) {
    call->too_large = call->too_large || call->body.size + size > EE_CHAT_LIMIT ||
                      self->buffered + size > BUFFERED_LIMIT;
    const size_t before = call->body.size;
    if (!call->too_large) {
        ee_buffer_add(&call->body, bytes, size);
    }
    self->buffered += call->body.size - before;
}

/* libmicrohttpd calls this for a request's headers, for each part of its body, and at its end. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *bytes,
                              size_t *size, void **state) {
    (void)version;
    exchange *call = *state;
    if (!call) {
        *state = ee_alloc(1, sizeof *call);
        return *state ? MHD_YES : MHD_NO;
    }
    if (*size) {
        receive(context, call, bytes, *size);
        *size = 0;
        return MHD_YES;
    }
    ee_http_answer answer = {0};
    route(context, &answer, &call, connection, method, url);
    *state = call;
    return send_answer(connection, &answer);
}

static void finish(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode code) {
    (void)connection;
    (void)code;
    exchange *call = *state;
    if (call) {
        ((ee_endpoint *)context)->buffered -= call->body.size;
        free_exchange(call);
    }
    *state = NULL;
}

/* With the mutex held. Nobody will ask for these replies now. */
static void drop_unclaimed(ee_endpoint *self) {
    for (exchange *call = self->calls, *next; call; call = next) {
        next = call->next;
        if (call->socket < 0 && !call->claimed) {
            unlist(self, call);
            free_exchange(call);
        }
    }
}

ee_status ee_endpoint_open(ee_endpoint **out, ee_child *child, ee_service *service) {
    EE_TRY(ee_mhd_load());
    EE_NEW(*out, 1);
    ee_endpoint *self = *out;
    self->service = service;
    int listener = ee_child_take_listener(child);
    self->daemon =
        ee_mhd.start_daemon(MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                                MHD_USE_POLL | MHD_USE_ITC,
                            0, NULL, NULL, handle, self, MHD_OPTION_LISTEN_SOCKET, listener,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTION_LIMIT,
                            MHD_OPTION_NOTIFY_COMPLETED, finish, self, MHD_OPTION_END);
    if (!self->daemon) {
        return ee_fail(EE_LACKING, "process_unavailable",
                       "cannot start the model's endpoint; use fewer --jobs");
    }
    ee_child_excuse(child, &self->waiting);
    return EE_OK;
}

void ee_endpoint_close(ee_endpoint **endpoint) {
    ee_endpoint *self = *endpoint;
    if (!self) {
        return;
    }
    self->closing = true;
    if (self->daemon) {
        ee_mhd.stop_daemon(self->daemon);
    }
    drop_unclaimed(self);
    ee_buffer_free(&self->payers);
    free(self);
    *endpoint = NULL;
}

ee_status ee_endpoint_begin_turn(ee_endpoint *self, ee_turn *const *turns, size_t count) {
    pthread_mutex_lock(&self->mutex);
    ee_buffer_resize(&self->payers, 0);
    self->unassigned = 0;
    for (size_t i = 0; self->service && i < count; i++) {
        const payer one = {turns[i]->lane, self->service->episode(self->service, turns[i]->lane)};
        ee_buffer_add(&self->payers, &one, sizeof one);
    }
    drop_unclaimed(self);
    pthread_mutex_unlock(&self->mutex);
    return ee_buffer_status(&self->payers);
}

ee_status ee_endpoint_check(ee_endpoint *self, ee_status status) {
    if (!self || self->failure == EE_OK) {
        return status;
    }
    pthread_mutex_lock(&self->mutex);
    *ee_last_error() = self->error;
    status = self->failure;
    pthread_mutex_unlock(&self->mutex);
    return status;
}
