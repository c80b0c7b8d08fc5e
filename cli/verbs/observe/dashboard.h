/* A watch while it runs, on standard error. A terminal's last lines are kept for the dashboard,
 * and the command's output scrolls above them. Anything else gets a line now and then. */
#ifndef CLI_VERBS_OBSERVE_DASHBOARD_H
#define CLI_VERBS_OBSERVE_DASHBOARD_H

#include <tare/tare.h>

typedef struct dashboard {
    bool quiet;
    int rows, reserved; /* of the terminal */
    double due_s;
} dashboard;

/* Prints the alerts that have come, and redraws if that is due. */
void dashboard_update(dashboard *self, tare_watch *watch, double elapsed_s);
/* Gives the whole terminal back, until the next update. */
void dashboard_erase(dashboard *self);

#endif
