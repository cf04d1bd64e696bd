#include <bitsieve_parquet.h>

int main(void) {
  bsv_parquet *file = NULL;
  return bsv_parquet_open("no such file", &file, NULL) != BSV_ERROR_IO;
}
