// The Parquet scan through its C++ wrapper, with a source of the caller's own. The argument is region.parquet.
#include <bitsieve_parquet.hpp>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

using namespace bitsieve::parquet;

#define CHECK(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::exit(1)))

namespace {

struct Store {
  std::string bytes;
  bool is_down = false;
  int releases = 0;

  bsv_source source() {
    const auto read = [](void *context, uint64_t offset, size_t size, void *into, bsv_error *error) -> bsv_status {
      const auto *store = static_cast<Store *>(context);
      CHECK(offset + size <= store->bytes.size());
      std::memcpy(into, store->bytes.data() + offset, size);
      std::snprintf(error->message, sizeof error->message, "the store is down");
      return store->is_down ? BSV_ERROR_IO : BSV_OK;
    };
    return {this, bytes.size(), read, [](void *context) { static_cast<Store *>(context)->releases++; }};
  }
};

bool has(const char *text, const char *part) { return std::strstr(text, part) != nullptr; }

Batch next(Stream &stream) {
  Batch batch;
  CHECK(stream->get_next(stream.get(), batch.get()) == 0);
  return batch;
}

void a_stream_outlives_its_file_and_a_batch_its_stream(Store store) {
  Stream stream = File::open(store.source()).value().scan({"r_name LIKE 'A%A'", {{"R_REGIONKEY"}}}).value();
  Batch batch = next(stream);
  CHECK(!next(stream) && store.releases == 0);
  stream = Stream();
  CHECK(store.releases == 1 && batch->length == 3 && batch->n_children == 1);
  CHECK(static_cast<const int64_t *>(batch->children[0]->buffers[1])[2] == 2);
}

void a_failed_read_reaches_the_caller(Store store) {
  Stream stream = File::open(store.source()).value().scan().value();
  store.is_down = true;
  for (int attempt = 0; attempt < 2; attempt++) {
    CHECK(stream->get_next(stream.get(), Batch().get()) == EIO);
    CHECK(has(stream->get_last_error(stream.get()), "the store is down"));
  }
  const auto file = File::open(store.source());
  CHECK(file.status().code() == BSV_ERROR_IO && has(file.status().message(), "the store is down"));
  CHECK(store.releases == 1);
}

void queries_and_their_errors(const char *path) {
  const File file = File::open(path).value();
  CHECK(file.schema().value()->n_children == 3);
  Stream lengths = file.scan({std::nullopt, std::vector<std::string>()}).value();
  Batch batch = next(lengths);
  CHECK(batch->length == 5 && batch->n_children == 0);
  CHECK(has(file.scan({"name = 'ASIA'"}).status().message(), "r_name"));
  CHECK(file.scan({std::string("true\0 AND false", 15)}).status().code() == BSV_ERROR_ARGUMENT);
  CHECK(File::open(nullptr).status().code() == BSV_ERROR_ARGUMENT);
  CHECK(File().scan().status().code() == BSV_ERROR_ARGUMENT);
}

}  // namespace

int main(int, char **arguments) {
  std::ifstream file(arguments[1], std::ios::binary);
  const Store store{std::string(std::istreambuf_iterator<char>(file), {})};
  a_stream_outlives_its_file_and_a_batch_its_stream(store);
  a_failed_read_reaches_the_caller(store);
  queries_and_their_errors(arguments[1]);
}
