/* The rows of an imported cell as episodes. */
#ifndef EE_RESULT_IMPORTED_EPISODES_H
#define EE_RESULT_IMPORTED_EPISODES_H

#include "claims/tally.h"
#include "protocol/imported.h"

/* Makes the episode that row `index` reports. */
ee_status ee_imported_episode(ee_episode *out, ee_score_rows rows, size_t index);

/* Gives the cell the protocol's number of episodes, whatever its number of rows, so that its mean
 * and its weight are right. Its share of failures is rounded up. */
ee_status ee_imported_tally(ee_tally *tally, const ee_cell *cell, ee_score_rows rows);

/* An episode's value in each column, as ee_tally_add takes them. */
void ee_imported_values(double *out, const ee_episode *episode);

#endif
