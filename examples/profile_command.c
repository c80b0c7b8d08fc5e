/* Profiles a command, and prints where its time went. */
#include <stdio.h>
#include <tare/tare.h>

int main(void)
{
    tare_profile *profile;
    char *text = NULL;

    tare_command command = TARE_COMMAND_INIT("head -c 200000000 /dev/zero | cksum");
    tare_status status = tare_profile_command(&profile, &command, NULL);
    if (status == TARE_OK)
        status = tare_report_profile(&text, profile, NULL);
    fputs(status == TARE_OK ? text : tare_last_error(), status == TARE_OK ? stdout : stderr);
    tare_free(text);
    tare_profile_free(profile);
    return status != TARE_OK;
}
