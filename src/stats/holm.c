#include "stats/stats.h"

void ee_holm(bool *rejected, double *adjusted, const double *p, size_t count, double alpha) {
    double previous = -1;
    double highest = 0;
    bool rejecting = true;
    /* Each round takes the next larger p-value. Equal ones share the first one's threshold, which
     * decides for them all. */
    for (size_t left = count; left > 0;) {
        double next = 1;
        for (size_t i = 0; i < count; i++) {
            next = p[i] > previous && p[i] < next ? p[i] : next;
        }
        const double scaled = next * (double)left;
        highest = scaled > highest ? scaled : highest;
        rejecting = rejecting && next <= alpha / (double)left;
        for (size_t i = 0; i < count; i++) {
            if (p[i] == next) {
                rejected[i] = rejecting;
                adjusted[i] = highest < 1 ? highest : 1;
                left--;
            }
        }
        previous = next;
    }
}
