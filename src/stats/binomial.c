#include "stats/binomial.h"

#include "stats/counting.h"

/* Terms are found from the likeliest one outward, by their ratios, and are then divided by their
 * sum. That needs no logarithm, and only the terms within some 40 standard deviations. */
static const double LIKELIEST = 0x1p200;
static const double NEGLIGIBLE = 0x1p-900;
static const size_t MOST_WHOLE = 50; /* episodes whose binomial coefficients are exact */

/* Adds the terms for more successes than `mode`: to `before` until `edge`, and to `after` from it
 * on. It stops when they no longer change `after`. */
static void add_terms(double *before, double *after, size_t edge, size_t mode, size_t episodes,
                      double odds, double term) {
    for (size_t k = mode + 1; k <= episodes && term > NEGLIGIBLE; k++) {
        term = term * (double)(episodes - k + 1) / (double)k * odds;
        if (k < edge) {
            *before += term;
        } else if (term < *after * 0x1p-70) {
            return;
        } else {
            *after += term;
        }
    }
}

/* `failure` is 1 - `success`. The caller gives both, so that the smaller keeps its digits. */
static double tail(size_t successes, size_t episodes, double success, double failure) {
    if (successes > episodes) {
        return 0;
    }
    if (successes == 0 || failure <= 0) {
        return 1;
    }
    if (success <= 0) {
        return 0;
    }
    size_t mode = (size_t)((double)(episodes + 1) * success);
    mode = mode > episodes ? episodes : mode;
    /* Whole terms make the tails of a fair coin exact, as Wilcoxon's test has them. */
    const double term = episodes <= MOST_WHOLE ? LIKELIEST * ee_choose(episodes, mode) : LIKELIEST;
    double fewer = mode < successes ? term : 0;
    double enough = term - fewer;
    add_terms(&fewer, &enough, successes, mode, episodes, success / failure, term);
    add_terms(&enough, &fewer, episodes - successes + 1, episodes - mode, episodes,
              failure / success, term);
    return enough / (enough + fewer);
}

double ee_binomial_tail(size_t successes, size_t episodes, double rate) {
    return ee_as_p(tail(successes, episodes, rate, 1 - rate));
}

/* Bisects between a rate that the counts reject and one that they do not. The first is the lower
 * for the lower bound, and the higher for the upper. */
static double bound(size_t successes, size_t episodes, double rejected, double kept, double alpha) {
    for (;;) {
        const double rate = (rejected + kept) / 2;
        if (rate == rejected || rate == kept) {
            return rejected;
        }
        const double p = rejected < kept ? tail(successes, episodes, rate, 1 - rate)
                                         : tail(episodes - successes, episodes, 1 - rate, rate);
        if (p <= alpha) {
            rejected = rate;
        } else {
            kept = rate;
        }
    }
}

ee_status ee_binomial(ee_test_result *out, size_t successes, size_t episodes, double rate,
                      double alpha) {
    if (episodes > EE_BINOMIAL_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "sample_too_large",
                       "the binomial test takes at most %d episodes, not %zu; use fewer",
                       EE_BINOMIAL_LIMIT, episodes);
    }
    *out = (ee_test_result){.p = ee_binomial_tail(successes, episodes, rate),
                            .statistic = (double)successes,
                            .effect = episodes ? (double)successes / (double)episodes : 0,
                            .high = bound(successes, episodes, 1, 0, alpha)};
    /* Starting from the tested rate keeps rounding from setting the bound against the test. */
    out->low = out->p <= alpha ? bound(successes, episodes, rate, 1, alpha)
                               : bound(successes, episodes, 0, rate, alpha);
    return EE_OK;
}

size_t ee_binomial_least_successes(size_t episodes, double rate, double alpha) {
    size_t too_few = 0;
    size_t enough = episodes + 1;
    while (enough - too_few > 1) {
        const size_t middle = (too_few + enough) / 2;
        if (ee_binomial_tail(middle, episodes, rate) <= alpha) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    return enough;
}
