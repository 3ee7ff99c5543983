/* A C program that uses the Miri library settings.mi. */
#include <stdio.h>
#include <string.h>

#include "settings.h"

static void print_setting(void *stream, const char *key, size_t key_size, const char *value, size_t value_size) {
    fprintf((FILE *)stream, "%.*s is %.*s\n", (int)key_size, key, (int)value_size, value);
}

static void show(const char *text) {
    settings_Result_Settings_Fault result = settings_parse(text, strlen(text));
    if (result.tag == settings_Result_Settings_Fault_Ok) {
        settings_Settings_each(result.as.Ok, print_setting, stdout);
        printf("the next port is %d\n", (int)settings_Settings_number(result.as.Ok, "port", 4, 80) + 1);
    } else {
        printf("line %d: %s\n", (int)result.as.Err.line, result.as.Err.reason.bytes);
    }
    settings_Result_Settings_Fault_free(result);
}

int main(void) {
    show("# A server\nhost = example.org\nport = 8080\n");
    show("host = example.org\nport\n");
    return 0;
}
