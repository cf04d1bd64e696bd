/* The right answers, a row at a time, by the plainest means. */
#ifndef ORACLE_H
#define ORACLE_H

#include "value.h"

/* In this order AND is the minimum and OR the maximum. */
typedef enum truth { NO, UNKNOWN, YES } truth;

truth truth_of(value boolean);
truth not_truth(truth a);
truth logic_truth(truth a, uint32_t op, truth b);

extern const uint32_t COMPARISONS[8];
truth compare_truth(const type *t, value a, uint32_t op, value b, uint32_t flags);
truth between_truth(const type *t, value v, value low, value high, uint32_t flags);
truth is_truth(const type *t, value v, uint32_t test);
truth in_truth(value v, const series *members, uint32_t flags);
/* The pattern must be valid: UTF-8, and with no escape at its end. */
truth match_truth(value row, uint32_t kind, value pattern, uint32_t escape, uint32_t flags);

/* For floats and for integers of up to 64 bits. */
bsv_status calculate(const type *t, value a, uint32_t op, value b, uint32_t flags, value *result);

#endif
