#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/terminal.h"

enum { MESSAGE_MAX = 4096 };

/* Like errno, this belongs to the thread. */
static _Thread_local char message[MESSAGE_MAX];

/* Formats aside first, because the values and `cause` may point into the old message. */
PRINTF_LIKE(2, 0) static void record(const char *cause, const char *format, va_list values)
{
    char text[MESSAGE_MAX];
    const int length = vsnprintf(text, sizeof(text), format, values);
    if (cause && length >= 0 && length < MESSAGE_MAX - 3)
        snprintf(text + length, sizeof(text) - (size_t)length, ": %.*s", MESSAGE_MAX - 3 - length,
                 cause);
    memcpy(message, text, strlen(text) + 1);
}

void error_record(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    record(NULL, format, values);
    va_end(values);
}

void error_record_errno(const char *format, ...)
{
    const int cause = errno;
    va_list values;
    va_start(values, format);
    record(strerror(cause), format, values);
    va_end(values);
    errno = cause;
}

void error_record_prefix(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    record(message, format, values);
    va_end(values);
}

const char *error_message(void)
{
    return message;
}

void warn_user(const char *format, ...)
{
    char text[MESSAGE_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    terminal_say("warning: %s", text);
}
