/* The stack that the library promises to fit. */
#ifndef STACK_H
#define STACK_H

/* Runs `work` to its end on a thread with 128 KiB of stack. */
void on_small_stack(void (*work)(void));

#endif
