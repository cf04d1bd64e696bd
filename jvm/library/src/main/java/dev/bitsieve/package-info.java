/**
 * Evaluates the predicates of a {@code WHERE} clause over columns in place, and writes one bit a
 * row.
 *
 * <p>Describe memory with {@link dev.bitsieve.Column}, build an {@link dev.bitsieve.Expr}, compile
 * it once to a {@link dev.bitsieve.Filter}, and run that on each batch. Every class but {@link
 * dev.bitsieve.Evaluator} is safe to share between threads. Memory must not be written while a call
 * reads it.
 */
package dev.bitsieve;
