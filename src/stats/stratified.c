/* A world's loss is twice the number of pairs that `a` loses, with a tie as a half. Its share of
 * the most it could be is put on a grid that all worlds use, and p is the chance that those shares
 * sum to no more than they did. Where the grid that holds every share exactly is too fine, shares
 * are rounded down onto a coarser one, which can only raise that chance. */
#include "stats/stratified.h"

#include "stats/counting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_WORK = 4.0 * EE_STRATIFIED_EXACT_PAIRS * EE_STRATIFIED_EXACT_PAIRS;
static const size_t MOST_SUMS = (size_t)1 << 22;

/* Counts are scaled by powers of two to total about ALL_SPLITS. Those that are dropped could not
 * reach DBL_MIN's last digits together, and those that are kept never underflow. */
static const double ALL_SPLITS = 0x1p900;
static const double NEGLIGIBLE = 0x1p-200;

typedef struct convolution {
    size_t steps;  /* of the grid, for each world */
    size_t limit;  /* the observed sum, in steps; larger ones are not kept */
    size_t length; /* of `counts`, so far */
    double *counts, *next;
    double all; /* the count of all splits, over ALL_SPLITS */
} convolution;

static void free_convolution(convolution *sums) {
    free(sums->counts);
    free(sums->next);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t worst_loss(const ee_stratum *world) {
    return 2 * world->a_count * world->b_count;
}

static bool can_count(const ee_stratum *worlds, size_t count) {
    double work = 0;
    for (size_t i = 0; i < count; i++) {
        const double pairs = (double)worlds[i].a_count * (double)worlds[i].b_count;
        if (pairs > EE_STRATIFIED_EXACT_PAIRS) {
            return false;
        }
        work += pairs * pairs / 2;
    }
    return work <= MOST_WORK;
}

static bool can_convolve(const ee_stratum *worlds, size_t count, size_t steps) {
    size_t points = 0;
    for (size_t i = 0; i < count; i++) {
        points += smaller(worst_loss(&worlds[i]), steps);
    }
    return count * steps <= MOST_SUMS && (double)points * (double)(count * steps) <= MOST_WORK;
}

/* The least common denominator of the worlds' shares, or some number that is too large. */
static size_t exact_steps(const ee_stratum *worlds, size_t count) {
    size_t steps = 1;
    for (size_t i = 0; i < count && steps <= MOST_SUMS; i++) {
        const size_t worst = worst_loss(&worlds[i]);
        steps *= worst / ee_common_divisor(steps, worst);
    }
    return steps;
}

/* The finest grid that is affordable, or 0. */
static size_t coarse_steps(const ee_stratum *worlds, size_t count) {
    size_t steps = 0;
    for (size_t bit = MOST_SUMS; bit; bit /= 2) {
        if (can_convolve(worlds, count, steps + bit)) {
            steps += bit;
        }
    }
    return steps;
}

bool ee_stratified_is_exact(const ee_stratum *worlds, size_t count) {
    return can_count(worlds, count) && can_convolve(worlds, count, exact_steps(worlds, count));
}

static ee_status observe_loss(size_t *out, const ee_stratum *world) {
    const size_t count = world->a_count + world->b_count;
    EE_AUTO_FREE ee_ranked_run *runs = NULL;
    EE_NEW(runs, count);
    ee_stratum_rank(runs, world);
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += runs[i].place < world->a_count ? 0 : runs[i].rank;
    }
    *out = sum - world->b_count * (world->b_count + 1);
    return EE_OK;
}

static void add_scaled(double *restrict to, const double *restrict from, size_t count, double by) {
    for (size_t i = 0; i < count; i++) {
        to[i] += by * from[i];
    }
}

/* Row k of `rows` counts the subsets of k ascending ranks, by how far their sum is above the
 * least. Only subsets that can still reach `size` members are extended. */
static void count_subsets(double *rows, size_t width, const size_t *ranks, size_t count,
                          size_t size) {
    rows[0] = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t most = smaller(i, size - 1);
        size_t span = 0;
        for (size_t k = 0; k < most; k++) {
            span += ranks[i - 1 - k] - ranks[k];
        }
        for (size_t k = most; i - k <= count - size; k--) {
            add_scaled(rows + (k + 1) * width + ranks[i] - ranks[k], rows + k * width, span + 1, 1);
            if (k == 0) {
                break;
            }
            span -= ranks[i - k] - ranks[k - 1];
        }
    }
}

/* Counts the splits of a world's runs by their loss. It follows from b's ranks counted from the
 * bottom, and as well from a's counted from the top, so the smaller side is the one chosen. */
static ee_status count_losses(double *out, const ee_stratum *world) {
    const size_t count = world->a_count + world->b_count;
    const size_t size = smaller(world->a_count, world->b_count);
    const size_t width = worst_loss(world) + 1;
    EE_AUTO_FREE ee_ranked_run *runs = NULL;
    EE_AUTO_FREE size_t *ranks = NULL;
    EE_AUTO_FREE double *rows = NULL;
    EE_NEW(runs, count);
    EE_NEW(ranks, count);
    EE_NEW(rows, (size + 1) * width);
    ee_stratum_rank(runs, world);
    size_t least = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i] = size == world->b_count ? runs[i].rank : 2 * count + 2 - runs[count - 1 - i].rank;
        least += i < size ? ranks[i] : 0;
    }
    least -= size * (size + 1);
    count_subsets(rows, width, ranks, count, size);
    memcpy(out + least, rows + size * width, (width - least) * sizeof *out);
    return EE_OK;
}

static ee_status add_world(convolution *sums, const ee_stratum *world) {
    const size_t worst = worst_loss(world);
    EE_AUTO_FREE double *losses = NULL;
    EE_NEW(losses, worst + 1);
    EE_TRY(count_losses(losses, world));
    int exponent;
    sums->all =
        frexp(sums->all * ee_choose(world->a_count + world->b_count, world->a_count), &exponent);
    const size_t length = smaller(sums->length + sums->steps, sums->limit + 1);
    memset(sums->next, 0, length * sizeof *sums->next);
    double splits = 0;
    for (size_t loss = 0; loss <= worst; loss++) {
        const size_t step = loss * sums->steps / worst;
        splits += losses[loss];
        if (splits > 0 && step < length &&
            (loss == worst || (loss + 1) * sums->steps / worst > step)) {
            add_scaled(sums->next + step, sums->counts, smaller(sums->length, length - step),
                       ldexp(splits, -exponent));
            splits = 0;
        }
    }
    for (size_t i = 0; i < length; i++) {
        sums->counts[i] = sums->next[i] < NEGLIGIBLE ? 0 : sums->next[i];
    }
    sums->length = length;
    return EE_OK;
}

/* `lost` is the sum of the worlds' shares. On the exact grid it is a whole number of steps, and the
 * margin, far above its rounding and far below one step, recovers that number. */
static ee_status convolve(double *p, const ee_stratum *worlds, size_t count, size_t steps,
                          double lost) {
    EE_AUTO(free_convolution)
    convolution sums = {
        .steps = steps, .limit = (size_t)(lost * (double)steps + 0x1p-6), .length = 1, .all = 1};
    EE_NEW(sums.counts, sums.limit + 1);
    EE_NEW(sums.next, sums.limit + 1);
    sums.counts[0] = ALL_SPLITS;
    for (size_t i = 0; i < count; i++) {
        EE_TRY(add_world(&sums, &worlds[i]));
    }
    double total = 0;
    for (size_t i = 0; i < sums.length; i++) {
        total += sums.counts[i];
    }
    *p = total / ALL_SPLITS / sums.all;
    return EE_OK;
}

/* Chernoff's bound exp(-x), for x = lead^2 / (2 variance). The Mann-Whitney count is sub-Gaussian
 * with its own variance, and mean ranks only average it over the ways to break ties. The power
 * (1 + x / 2^24)^(-2^24) stands for exp(-x), which it exceeds. */
static double chernoff_bound(const ee_stratum *worlds, size_t count, double lead) {
    if (lead <= 0) {
        return 1;
    }
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t runs = worlds[i].a_count + worlds[i].b_count;
        variance += (double)(runs + 1) / (6 * (double)worst_loss(&worlds[i]));
    }
    double bound = 1 / (1 + lead * lead / (2 * variance) * 0x1p-24);
    for (int i = 0; i < 24; i++) {
        bound *= bound;
    }
    return bound;
}

ee_status ee_stratified(ee_test_result *out, const ee_stratum *worlds, size_t count) {
    double won = 0;
    double lost = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t worst = worst_loss(&worlds[i]);
        size_t loss;
        EE_TRY(observe_loss(&loss, &worlds[i]));
        won += (double)(worst - loss) / (double)worst;
        lost += (double)loss / (double)worst;
    }
    double p = 1;
    if (ee_stratified_is_exact(worlds, count)) {
        EE_TRY(convolve(&p, worlds, count, exact_steps(worlds, count), lost));
    } else {
        const double bound = chernoff_bound(worlds, count, (won - lost) / 2);
        const size_t steps = can_count(worlds, count) ? coarse_steps(worlds, count) : 0;
        if (steps && bound > DBL_MIN) {
            EE_TRY(convolve(&p, worlds, count, steps, lost));
        }
        p = fmin(p * (1 + 0x1p-30), bound); /* rounding must not take it below the exact p */
    }
    *out = (ee_test_result){ee_as_p(p), won, won / (double)count, -INFINITY, INFINITY};
    return EE_OK;
}

double ee_stratified_floor(const ee_stratum *worlds, size_t count) {
    double splits = 1;
    for (size_t i = 0; i < count; i++) {
        splits *= ee_choose(worlds[i].a_count + worlds[i].b_count, worlds[i].a_count);
    }
    return ee_as_p(1 / splits);
}
