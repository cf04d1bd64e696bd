#include "scan.h"

#include "layout.h"

bsv_status fetch_piece(void *context, size_t column, size_t row, bsv_piece *piece) {
  scan *s = context;
  CHECK(column < MAX_SCAN_COLUMNS);
  const series *whole = &s->columns[column];
  CHECKF(s->next_row[column] <= row && row < whole->rows, "row %zu of column %zu is asked for out of turn", row,
         column);

  /* Few pieces, since a case has only so many buffers. */
  const size_t first = row - below(row - s->next_row[column] + 1),
               wanted = row + 1 + whole->rows / 4 + below(whole->rows);
  const size_t end = wanted < whole->rows ? wanted : whole->rows;
  const series part = {whole->type, end - first, whole->values + first, whole->constant};
  *piece = (bsv_piece){.column = lay_out(&part, NULL), .first_row = first};
  s->next_row[column] = end;
  return BSV_OK;
}
