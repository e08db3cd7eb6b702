/* Numbers as spreadsheets write them. */
#ifndef EE_BASE_NUMERALS_H
#define EE_BASE_NUMERALS_H

#include <stdbool.h>

/* The finite number, or NaN. `mark` is the decimal one, '.' or ','. The other, a space or an
 * apostrophe may set off thousands. The thread must be in the C locale. */
double ee_numeral_read(const char *text, char mark);

/* Whether the text is empty, or a usual word for no value. */
bool ee_numeral_is_blank(const char *text);

#endif
