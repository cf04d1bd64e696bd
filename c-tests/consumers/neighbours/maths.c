/* Prints what libm gives for functions that Rust's runtime also defines, with another last digit or no errno. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

static void print(const char *call, double result) {
  printf("%s = %a, errno %d\n", call, result, errno);
  errno = 0;
}

int main(void) {
  errno = 0;
  print("cbrt(27)", cbrt(27));
  print("fmod(1, 0)", fmod(1, 0));
  print("sqrt(-1)", sqrt(-1));
  return 0;
}
