/* Numbers in files have a decimal point, whatever the application's locale. */
#ifndef SW_BASE_C_LOCALE_H
#define SW_BASE_C_LOCALE_H

#include <locale.h>

/* For this thread alone. Gives what sw_c_locale_leave() needs. */
static inline locale_t sw_c_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void sw_c_locale_leave(locale_t previous)
{
    locale_t own = uselocale(previous);
    if (own != previous)
        freelocale(own);
}

#endif
