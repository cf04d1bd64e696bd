#define _POSIX_C_SOURCE 200809L
#include "stack.h"

#include "check.h"

enum { STACK_SIZE = 128 << 10 };

static void (*pending)(void);

#ifdef _WIN32
#include <windows.h>

static DWORD WINAPI start(void *unused) {
  (void)unused;
  pending();
  return 0;
}

void on_small_stack(void (*work)(void)) {
  pending = work;
  HANDLE thread = CreateThread(NULL, STACK_SIZE, start, NULL, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0);
  CloseHandle(thread);
}
#else
#include <pthread.h>

static void *start(void *unused) {
  pending();
  return unused;
}

void on_small_stack(void (*work)(void)) {
  pthread_attr_t attributes;
  pthread_t thread;
  pending = work;
  CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_SIZE));
  CHECK(!pthread_create(&thread, &attributes, start, NULL) && !pthread_join(thread, NULL));
  pthread_attr_destroy(&attributes);
}
#endif
