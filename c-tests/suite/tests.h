/* A sweep is called for each row count; an example test runs once. Both run on every back end. */
#ifndef TESTS_H
#define TESTS_H

#include <stddef.h>

void sweep_compare(size_t rows);
void sweep_between(size_t rows);
void sweep_is(size_t rows);
void sweep_in(size_t rows);
void sweep_logic(size_t rows);
void sweep_arithmetic(size_t rows);
void sweep_contains(size_t rows);
void sweep_match(size_t rows);
void sweep_masks(size_t rows);
void sweep_compact(size_t rows);
void sweep_filter(size_t rows);
void sweep_prune(size_t zones);

void test_evaluator(void);
void test_clauses(void);
void test_arrow(void);
void test_faults(void);
void test_bad_arguments(void);
void test_bad_data(void);
void test_library(void);

#endif
