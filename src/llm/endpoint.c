#include "llm/endpoint.h"

#include "base/text.h"
#include "llm/answer.h"
#include "llm/chat.h"
#include "llm/libraries.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#define PORT "11435"
#define ROUTES "echoexam serves POST /v1/chat/completions and GET /v1/models"

enum {
    CONNECTION_LIMIT = 512,
    TICK_NANOSECONDS = 50 * 1000 * 1000,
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
    double patience, heard_at; /* its client's time-out in seconds, or 0; and when that began */
} exchange;

struct ee_endpoint {
    struct MHD_Daemon *daemon;
    ee_service *service;
    ee_stopwatch waiting;
    pthread_t ticker;
    bool ticking;
    _Atomic bool closing; /* or failed: no more calls are begun */
    _Atomic size_t buffered;
    _Atomic ee_status failure;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t ended, closed;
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

/* A client's time-out would turn our queue or an outage into the agent's failure, which no rerun
 * repeats. Each interim answer restarts its clock. libmicrohttpd has no call for those, and is
 * silent on the socket while its handler waits. */
static void *keep_clients_waiting(void *context) {
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    ee_endpoint *self = context;
    pthread_mutex_lock(&self->mutex);
    while (!self->closing) {
        const double now = ee_seconds();
        for (exchange *call = self->calls; call; call = call->next) {
            if (call->socket >= 0 && call->patience > 0 &&
                now - call->heard_at > call->patience / 4) {
                send(call->socket, interim, sizeof interim - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
                call->heard_at = now;
            }
        }
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += TICK_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&self->closed, &self->mutex, &until);
    }
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

static bool start_ticker(ee_endpoint *self) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    self->ticking = pthread_create(&self->ticker, NULL, keep_clients_waiting, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self->ticking;
}

/* Any other client that tires of our queue hangs up and asks again. It gets the reply to its first
 * try, so that it pays once, and a rerun, where nothing waits, makes the same calls. */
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

static const char *header(struct MHD_Connection *connection, const char *name) {
    return ee_mhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static ee_status read_lane(int64_t *out, struct MHD_Connection *connection) {
    const char *text = header(connection, "Echoexam-Lane");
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
    EE_TRY(ee_chat_parse(&sent, ee_buffer_string(&call->body), call->body.size));
    if (chat) {
        EE_TRY(ee_json_locate(ee_chat_read(&call->request, sent), "the request", NULL));
    } else {
        call->request = json_incref(sent);
    }
    call->socket =
        ee_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    /* OpenAI's clients count their tries, so the same words asked anew are a call of their own. */
    const char *tries = header(connection, "X-Stainless-Retry-Count");
    /* The Python client sends this, and takes any number of interim answers. Not all clients do. */
    const char *patience = header(connection, "X-Stainless-Read-Timeout");
    call->patience = patience ? fmax(strtod(patience, NULL), 0.01) : 0;
    call->heard_at = ee_seconds();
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
    self->closing = true; /* or each call in the queue would sit out the same outage */
    pthread_mutex_unlock(&self->mutex);
}

/* An agent may catch the error and play on with no model, so the result must show it. The receipt's
 * request is always the same, so that a rerun does not depend on our wording. */
static ee_status refuse(ee_endpoint *self, ee_http_answer *out, int64_t lane, unsigned status) {
    const ee_error cause = *ee_last_error();
    ee_answer_error(out, status, cause.code, cause.message);
    EE_AUTO(ee_buffer_free) ee_buffer episodes = {0};
    pthread_mutex_lock(&self->mutex);
    const ee_status chosen = choose_episodes(&episodes, self, lane);
    pthread_mutex_unlock(&self->mutex);
    if (chosen != EE_OK) {
        return chosen == EE_BAD_INPUT ? EE_OK : chosen;
    }
    json_auto_t *request =
        json_pack("{s[{ss ss}]}", "messages", "role", "user", "content", "[a refused request]");
    const ee_model_call call = {request,
                                (const int64_t *)episodes.data,
                                episodes.size / sizeof(int64_t),
                                .chat = true,
                                .beside = true,
                                .refusal = cause.message};
    json_auto_t *reply = NULL;
    return request ? self->service->call(self->service, &reply, &call) : ee_fail_memory();
}

static ee_status serve_post(ee_endpoint *self, ee_http_answer *out, exchange **held,
                            struct MHD_Connection *connection, const char *url) {
    const bool chat = strcmp(url, "/v1/chat/completions") == 0;
    int64_t lane = -1;
    if (read_lane(&lane, connection) != EE_OK) {
        return refuse(self, out, -1, 400);
    }
    if (!chat && strcmp(url, "/v1/echoexam/complete") != 0) {
        ee_error_set("route_unknown", ROUTES);
        return refuse(self, out, lane, 404);
    }
    if ((*held)->too_large) {
        ee_error_set("request_too_large",
                     "a request may have 8 MiB, and those under way 128 MiB together");
        return refuse(self, out, lane, 413);
    }
    (*held)->lane = lane;
    const ee_status status = complete(self, out, held, connection, chat);
    return status == EE_BAD_INPUT ? refuse(self, out, lane, 400) : status;
}

static void route(ee_endpoint *self, ee_http_answer *out, exchange **held,
                  struct MHD_Connection *connection, const char *method, const char *url) {
    if (strcmp(method, "GET") == 0 && strcmp(url, "/v1/models") == 0) {
        ee_answer_json(out,
                       json_pack("{ss s[{ss ss si ss}]}", "object", "list", "data", "id", "model",
                                 "object", "model", "created", 0, "owned_by", "echoexam"));
        return;
    }
    if (strcmp(method, "POST") != 0) {
        ee_answer_error(out, 404, "route_unknown", ROUTES);
        return;
    }
    const ee_status status = self->failure ? EE_OK : serve_post(self, out, held, connection, url);
    if (status != EE_OK) {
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
    if (!self->daemon || !start_ticker(self)) {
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
    pthread_mutex_lock(&self->mutex);
    self->closing = true;
    pthread_cond_signal(&self->closed);
    pthread_mutex_unlock(&self->mutex);
    if (self->ticking) {
        pthread_join(self->ticker, NULL);
    }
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
