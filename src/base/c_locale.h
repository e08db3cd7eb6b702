/* A host program may have chosen a locale whose printf writes a decimal comma. */
#ifndef EE_BASE_C_LOCALE_H
#define EE_BASE_C_LOCALE_H

#include "base/status.h"

#include <locale.h>

static inline void ee_locale_restore(const locale_t *before) {
    if (*before) {
        freelocale(uselocale(*before));
    }
}

static inline locale_t ee_locale_plain(void) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return plain ? uselocale(plain) : NULL;
}

/* Gives this thread the C locale to the end of the scope. */
#define EE_IN_C_LOCALE EE_AUTO(ee_locale_restore) const locale_t locale_before_ = ee_locale_plain()

#endif
