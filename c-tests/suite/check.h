/* Assertions and seeded random numbers. */
#ifndef CHECK_H
#define CHECK_H

#include <bitsieve.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Ends the program, with the place, the case in hand and a printf-style message, unless `condition` holds. */
#define CHECKF(condition, ...) ((condition) ? (void)0 : fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECKF(condition, "%s", #condition)
/* `call` must succeed. It passes &error as its last argument. */
#define CHECK_OK(call) CHECKF((call) == BSV_OK, "%s: %s", #call, error.message)

extern bsv_error error;

void fail(const char *file, int line, const char *format, ...);
/* Starts a case: frees the last one's buffers, and keeps a description for failures and crashes to print. */
void begin_case(const char *format, ...);
const char *current_case(void);
size_t cases_begun(void);

void seed(uint64_t value);
uint64_t random_bits(void);
size_t below(size_t limit);
bool percent(unsigned chance);
#define PICK(array) ((array)[below(COUNT(array))])

#endif
