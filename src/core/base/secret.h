#ifndef TARE_CORE_BASE_SECRET_H
#define TARE_CORE_BASE_SECRET_H

/* Replaces the password of each PostgreSQL URL in the text with one star. A command line that names
 * a store would otherwise carry its password into results and errors. Accepts NULL. */
void tare_hide_passwords(char *text);

#endif
