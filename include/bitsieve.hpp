// bitsieve for C++17: owning handles, columns typed by their pointers, filters written with operators, and errors as
// values.
//
// bitsieve.h documents what each call does. Here `out` comes before `flags` and `selection`, which have defaults.
// A failure throws only when asked to, by Status::check() or Result::value(), which -fno-exceptions leaves out.
#ifndef BITSIEVE_HPP
#define BITSIEVE_HPP

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitsieve.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define BITSIEVE_DETAIL_THROWS
#endif

namespace bitsieve {

// ---- Errors

/// What Status::check() and Result::value() throw.
class Error : public std::runtime_error {
 public:
  explicit Error(const bsv_error &error) : std::runtime_error(error.message), code_(error.status), row_(error.row) {}
  bsv_status code() const noexcept { return code_; }
  /// The first row at fault, or SIZE_MAX.
  std::size_t row() const noexcept { return row_; }

 private:
  bsv_status code_;
  std::size_t row_;
};

/// How a call ended.
class [[nodiscard]] Status {
 public:
  /// Calls any C function that ends in a `bsv_error *`, and supplies that: `Status::of(bsv_mask_count, &mask, rows,
  /// &n)`.
  template <class Function, class... Arguments>
  static Status of(Function function, Arguments... arguments) noexcept {
    Status status;
    function(arguments..., &status.error_);
    return status;
  }

  bool ok() const noexcept { return error_.status == BSV_OK; }
  bsv_status code() const noexcept { return error_.status; }
  /// The first row at fault, or SIZE_MAX.
  std::size_t row() const noexcept { return error_.row; }
  /// Empty on success. It lives as long as this object.
  const char *message() const noexcept { return error_.message; }
#ifdef BITSIEVE_DETAIL_THROWS
  /// Throws Error unless ok().
  void check() const {
    if (!ok()) throw Error(error_);
  }
#endif

 private:
  friend class Pattern;

  Status(bsv_status code, const char *message) noexcept : Status() {
    error_.status = code;
    std::snprintf(error_.message, sizeof error_.message, "%s", message);
  }

  // Leaves the rest of the message unwritten: clearing it would show in the time of a small call.
  Status() noexcept {
    error_.status = BSV_OK;
    error_.row = SIZE_MAX;
    error_.message[0] = '\0';
  }

  bsv_error error_;
};

/// A Pattern, Set, Filter or Evaluator, or why it wasn't made. After a failure the handle is empty, and whatever uses
/// it fails with that same cause.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(const Status &status, T handle) noexcept : status_(status), handle_(std::move(handle)) {}
  bool ok() const noexcept { return status_.ok(); }
  const Status &status() const noexcept { return status_; }
  const T &operator*() const & noexcept { return handle_; }
  T operator*() && noexcept { return std::move(handle_); }
  const T *operator->() const noexcept { return &handle_; }
#ifdef BITSIEVE_DETAIL_THROWS
  /// The handle; throws Error unless ok().
  T value() && {
    status_.check();
    return std::move(handle_);
  }
#endif

 private:
  Status status_;
  T handle_;
};

class Builder;
class Expr;

namespace detail {

template <class T>
constexpr std::uint32_t type_of() {
  if constexpr (std::is_same_v<T, float>) return BSV_TYPE_F32;
  else if constexpr (std::is_same_v<T, double>) return BSV_TYPE_F64;
#ifdef __SIZEOF_INT128__
  else if constexpr (std::is_same_v<T, __int128_t>) return BSV_TYPE_I128;
  else if constexpr (std::is_same_v<T, __uint128_t>) return BSV_TYPE_U128;
#endif
  else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>,
                  "not a number type: use bits() for booleans, and strings() for text");
    constexpr bool is_signed = std::is_signed_v<T>;
    if constexpr (sizeof(T) == 1) return is_signed ? BSV_TYPE_I8 : BSV_TYPE_U8;
    else if constexpr (sizeof(T) == 2) return is_signed ? BSV_TYPE_I16 : BSV_TYPE_U16;
    else if constexpr (sizeof(T) == 4) return is_signed ? BSV_TYPE_I32 : BSV_TYPE_U32;
    else return is_signed ? BSV_TYPE_I64 : BSV_TYPE_U64;
  }
}

inline bsv_column describe(std::uint32_t type, std::uint32_t layout, std::size_t rows, const void *values,
                           bsv_mask validity, const void *data = nullptr, std::size_t data_size = 0,
                           const void *sizes = nullptr) noexcept {
  return {type, layout, 0, 0, rows, 0, values, validity, data, data_size, sizes, nullptr};
}

/// A constant that owns its text. It lends its descriptor to a call, but a temporary gives no copy, which would dangle.
class OwnedConstant {
 public:
  OwnedConstant(std::string_view text, std::size_t rows)
      : text_(std::make_shared<const std::string>(text)),
        column_(describe(BSV_TYPE_BYTES, BSV_LAYOUT_CONSTANT, rows, nullptr, {}, text_->data(), text_->size())) {}
  operator const bsv_column &() const & noexcept { return column_; }
  operator bsv_column() && = delete;  // Keep the string in a variable, or declare the constant `auto`.

 private:
  std::shared_ptr<const std::string> text_;
  bsv_column column_;
};

/// An element of a braced list of columns. The list ends with the call, so here a temporary constant is safe.
struct ListedColumn : bsv_column {
  ListedColumn(const bsv_column &column) noexcept : bsv_column(column) {}
  ListedColumn(const OwnedConstant &constant) noexcept : bsv_column(static_cast<const bsv_column &>(constant)) {}
};
static_assert(sizeof(ListedColumn) == sizeof(bsv_column), "a list of them is passed as an array of bsv_column");
using ColumnList = std::initializer_list<ListedColumn>;

/// The text of a function that prints as snprintf does.
template <class Function, class Object>
std::string explain(Function function, const Object *object) {
  std::string text(function(object, nullptr, 0), '\0');
  function(object, text.data(), text.size() + 1);
  return text;
}

struct Free {
  void operator()(bsv_pattern *pattern) const noexcept { bsv_pattern_free(pattern); }
  void operator()(bsv_set *set) const noexcept { bsv_set_free(set); }
  void operator()(bsv_builder *builder) const noexcept { bsv_builder_free(builder); }
  void operator()(bsv_filter *filter) const noexcept { bsv_filter_free(filter); }
  void operator()(bsv_evaluator *evaluator) const noexcept { bsv_evaluator_free(evaluator); }
};

template <class C>
class Handle {
 public:
  Handle() = default;
  /// Takes ownership.
  explicit Handle(C *pointer) noexcept : pointer_(pointer) {}
  /// For the C functions. The handle stays the owner.
  C *get() const noexcept { return pointer_.get(); }

 protected:
  /// Calls a C constructor, whose last two parameters are supplied.
  template <class T, class Function, class... Arguments>
  static Result<T> make(Function function, Arguments... arguments) noexcept {
    C *pointer = nullptr;
    const Status status = Status::of(function, arguments..., &pointer);
    return result<T>(status, pointer);
  }

  /// The same for a constructor that starts from `source`, and so fails as that did.
  template <class T, class Source, class Function, class... Arguments>
  static Result<T> make_from(const Handle<Source> &source, Function function, Arguments... arguments) noexcept {
    if (source.failure_) return result<T>(*source.failure_, nullptr);
    return make<T>(function, source.get(), arguments...);
  }

  /// Status::of, unless this handle holds a failure.
  template <class Function, class... Arguments>
  Status invoke(Function function, Arguments... arguments) const noexcept {
    return failure_ ? *failure_ : Status::of(function, arguments...);
  }

  template <class T>
  static Result<T> result(const Status &status, C *pointer) noexcept {
    T handle(pointer);
    if (!status.ok()) handle.keep_failure(status);
    return {status, std::move(handle)};
  }

 private:
  template <class>
  friend class Handle;
  friend class bitsieve::Builder;

  // Without memory the cause is lost, but the C function still refuses the empty handle.
  void keep_failure(const Status &status) noexcept { failure_.reset(new (std::nothrow) Status(status)); }

  std::unique_ptr<C, Free> pointer_;
  std::unique_ptr<const Status> failure_;
};

}  // namespace detail

// ---- Columns. Each borrows its buffers. Set `offset` and `unit` on the result where they apply.

/// The BSV_TYPE_ constant of a C++ number type.
template <class T>
inline constexpr std::uint32_t type_of = detail::type_of<std::remove_cv_t<T>>();

template <class T>
bsv_column numbers(const T *values, std::size_t rows, bsv_mask validity = {}) noexcept {
  return detail::describe(type_of<T>, BSV_LAYOUT_FLAT, rows, values, validity);
}

/// Booleans, one bit a row.
inline bsv_column bits(const void *words, std::size_t rows, bsv_mask validity = {}) noexcept {
  return detail::describe(BSV_TYPE_BOOL, BSV_LAYOUT_FLAT, rows, words, validity);
}

/// Arrow's strings: `rows + 1` offsets into `data`.
inline bsv_column strings(const std::int32_t *offsets, std::size_t rows, const void *data, std::size_t data_size,
                          bsv_mask validity = {}) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_OFFSETS32, rows, offsets, validity, data, data_size);
}
inline bsv_column strings(const std::int64_t *offsets, std::size_t rows, const void *data, std::size_t data_size,
                          bsv_mask validity = {}) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_OFFSETS64, rows, offsets, validity, data, data_size);
}

/// Spark's strings: a start and a size for each row.
inline bsv_column spans(const std::int32_t *starts, const std::int32_t *sizes, std::size_t rows, const void *data,
                        std::size_t data_size, bsv_mask validity = {}) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_SPANS32, rows, starts, validity, data, data_size, sizes);
}

/// DuckDB's string_t, or Velox's StringView.
template <class View>
bsv_column pointer_views(const View *views, std::size_t rows, bsv_mask validity = {}) noexcept {
  static_assert(sizeof(View) == 16, "a view has 16 bytes");
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_POINTER_VIEW, rows, views, validity);
}

template <class Code>
bsv_column dictionary(const Code *codes, std::size_t rows, const bsv_column *entries, bsv_mask validity = {}) noexcept {
  static_assert(std::is_integral_v<Code>, "codes are integers");
  bsv_column column = numbers(codes, rows, validity);
  column.dictionary = entries;
  return column;
}

/// Parquet's RLE and bit-packed runs of `width` bits a value: codes into `entries` or, without those, U32 numbers.
inline bsv_column parquet_rle(const void *data, std::size_t data_size, std::uint32_t width, std::size_t rows,
                              const bsv_column *entries = nullptr, bsv_mask validity = {}) noexcept {
  bsv_column column = detail::describe(BSV_TYPE_U32, BSV_LAYOUT_PARQUET_RLE, rows, nullptr, validity, data, data_size);
  column.width = width;
  column.dictionary = entries;
  return column;
}

/// Parquet's PLAIN values. For a FIXED_LEN_BYTE_ARRAY, set `width` on the result.
inline bsv_column parquet_plain(std::uint32_t type, const void *data, std::size_t data_size, std::size_t rows,
                                bsv_mask validity = {}) noexcept {
  return detail::describe(type, BSV_LAYOUT_PARQUET_PLAIN, rows, nullptr, validity, data, data_size);
}

/// Parquet's DELTA_LENGTH_BYTE_ARRAY strings.
inline bsv_column parquet_delta_length(const void *data, std::size_t data_size, std::size_t rows,
                                       bsv_mask validity = {}) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_PARQUET_DELTA_LENGTH, rows, nullptr, validity, data, data_size);
}

/// Arrow's run-end encoding: `values` has a row for each of the `runs` ascending ends.
template <class End>
bsv_column run_ends(const End *ends, std::size_t runs, const bsv_column *values, std::size_t rows) noexcept {
  bsv_column column = detail::describe(type_of<End>, BSV_LAYOUT_RUN_ENDS, rows, ends, {}, nullptr, runs);
  column.dictionary = values;
  return column;
}

/// One value for all rows. `rows` counts only when every operand of a call is constant.
template <class T, class = std::enable_if_t<!std::is_same_v<T, char>>>
bsv_column constant(const T *value, std::size_t rows = 1) noexcept {
  return detail::describe(type_of<T>, BSV_LAYOUT_CONSTANT, rows, value, {});
}
inline bsv_column constant(std::string_view text, std::size_t rows = 1) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_CONSTANT, rows, nullptr, {}, text.data(), text.size());
}
/// Of a temporary string. The result owns a copy, so pass it straight to a call or keep it as `auto`.
template <class Allocator>
detail::OwnedConstant constant(const std::basic_string<char, std::char_traits<char>, Allocator> &&text,
                               std::size_t rows = 1) {
  return {text, rows};
}

// ---- Kernels

inline Status compare(const bsv_column &lhs, std::uint32_t op, const bsv_column &rhs, const bsv_output &out,
                      std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_compare, &lhs, op, &rhs, flags, selection, &out);
}

inline Status between(const bsv_column &values, const bsv_column &low, const bsv_column &high, const bsv_output &out,
                      std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_between, &values, &low, &high, flags, selection, &out);
}

inline Status is(const bsv_column &values, std::uint32_t test, const bsv_output &out, std::uint32_t flags = 0,
                 const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_is, &values, test, flags, selection, &out);
}

inline Status logic(const bsv_column &lhs, std::uint32_t op, const bsv_column &rhs, const bsv_output &out,
                    std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_logic, &lhs, op, &rhs, flags, selection, &out);
}

inline Status negate(const bsv_column &values, const bsv_output &out, std::uint32_t flags = 0,
                     const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_not, &values, flags, selection, &out);
}

inline Status arithmetic(const bsv_column &lhs, std::uint32_t op, const bsv_column &rhs, const bsv_output &out,
                         std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_arithmetic, &lhs, op, &rhs, flags, selection, &out);
}

inline Status contains(const bsv_column &values, std::string_view needle, const bsv_output &out,
                       std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
  return Status::of(bsv_contains, &values, needle.data(), needle.size(), flags, selection, &out);
}

// ---- Compiled objects. They move but don't copy, and many threads may run one at once.

class Pattern : public detail::Handle<bsv_pattern> {
 public:
  using Handle::Handle;
  using Escape = std::optional<char32_t>;

  /// `kind` is a BSV_PATTERN_ constant: a LIKE, a regular expression, or plain text. Engines disagree on a backslash in
  /// a LIKE, so one is refused unless `escape` is given: `U'\\'`, another character, or 0 for none.
  static Result<Pattern> compile(std::uint32_t kind, std::string_view text, Escape escape = {},
                                 std::uint32_t flags = 0) noexcept {
    if (kind == BSV_PATTERN_LIKE && !escape && text.find('\\') != text.npos) return refuse_backslash();
    return make<Pattern>(bsv_pattern_new, kind, text.data(), text.size(), escape.value_or(0), flags);
  }
  /// Matches where any of `texts` does.
  static Result<Pattern> compile_any(std::uint32_t kind, const bsv_column &texts, Escape escape = {},
                                     std::uint32_t flags = 0) noexcept {
    Result<Pattern> pattern = make<Pattern>(bsv_pattern_any_new, kind, &texts, escape.value_or(0), flags);
    if (pattern.ok() && kind == BSV_PATTERN_LIKE && !escape && has_backslash(texts)) return refuse_backslash();
    return pattern;
  }

  Status run(const bsv_column &values, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return invoke(bsv_match, &values, get(), flags, selection, &out);
  }

 private:
  static Result<Pattern> refuse_backslash() noexcept {
    const Status status(BSV_ERROR_PATTERN, "a LIKE holds a backslash: give its escape, as U'\\\\', or 0 for none");
    return result<Pattern>(status, nullptr);
  }

  // Without memory to look, it says that there is one.
  static bool has_backslash(const bsv_column &texts) noexcept {
    const std::unique_ptr<std::uint64_t[]> words(new (std::nothrow) std::uint64_t[texts.length / 64 + 1]);
    const bsv_mask found{words.get(), 0};
    std::size_t count = 0;
    return !contains(texts, "\\", {words.get(), nullptr, texts.length}).ok() ||
           !Status::of(bsv_mask_count, &found, texts.length, &count).ok() || count != 0;
  }
};

class Set : public detail::Handle<bsv_set> {
 public:
  using Handle::Handle;

  static Result<Set> compile(const bsv_column &members, std::uint32_t flags = 0) noexcept {
    return make<Set>(bsv_set_new, &members, flags);
  }
  /// Of the rows of a braced list or a contiguous container of columns, as a join's build side holds them.
  template <class Columns = detail::ColumnList>
  static Result<Set> of_columns(const Columns &members, std::uint32_t flags = 0) noexcept {
    return make<Set>(bsv_set_of_columns, std::data(members), std::size(members), flags);
  }

  Status run(const bsv_column &values, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return invoke(bsv_in, &values, get(), flags, selection, &out);
  }
};

/// Builds the tree of a Filter, on one thread: with operators, starting from field(), or with a call for each node.
/// A node that it refuses is 0, and so is every node made from that. The others stay good.
class Builder : public detail::Handle<bsv_builder> {
 public:
  Builder() noexcept : Handle(bsv_builder_new()) {}
  /// `float_order` is the BSV_FLOAT_ flag by which this builder's expressions compare floats.
  explicit Builder(std::uint32_t float_order) noexcept : Handle(bsv_builder_new()), float_order_(float_order) {}

  /// Column `index` of each batch, as an expression.
  Expr field(std::size_t index, std::uint32_t type, std::uint32_t unit = 0) noexcept;

  bsv_node column(std::size_t index, std::uint32_t type) noexcept { return bsv_node_column(get(), index, type); }
  bsv_node column(std::size_t index, std::uint32_t type, std::uint32_t unit) noexcept {
    return bsv_node_unit_column(get(), index, type, unit);
  }
  template <class T>
  bsv_node column(std::size_t index) noexcept {
    return column(index, type_of<T>);
  }

  /// Literals are copied.
  bsv_node literal(const bsv_column &value) noexcept { return bsv_node_literal(get(), &value); }
  bsv_node literal(std::string_view text) noexcept { return literal(constant(text)); }
  template <class T, class = std::enable_if_t<!std::is_convertible_v<T, std::string_view> &&
                                              !std::is_same_v<T, detail::OwnedConstant>>>
  bsv_node literal(T value) noexcept {
    if constexpr (std::is_same_v<T, bool>) return bsv_node_int(get(), BSV_TYPE_BOOL, value);
    else return literal(constant(&value));
  }

  bsv_node arithmetic(bsv_node lhs, std::uint32_t op, bsv_node rhs, std::uint32_t flags = 0) noexcept {
    return bsv_node_arithmetic(get(), lhs, op, rhs, flags);
  }
  bsv_node cast(bsv_node value, std::uint32_t type, std::uint32_t unit = 0, std::uint32_t flags = 0) noexcept {
    return bsv_node_cast(get(), value, type, unit, flags);
  }
  /// A BSV_FN_ function, of a braced list or of a contiguous container.
  template <class Nodes = std::initializer_list<bsv_node>>
  bsv_node call(std::uint32_t function, const Nodes &arguments, std::uint32_t flags = 0) noexcept {
    return bsv_node_call(get(), function, std::data(arguments), std::size(arguments), flags);
  }
  bsv_node compare(bsv_node lhs, std::uint32_t op, bsv_node rhs, std::uint32_t flags = 0) noexcept {
    return bsv_node_compare(get(), lhs, op, rhs, flags);
  }
  bsv_node between(bsv_node values, bsv_node low, bsv_node high, std::uint32_t flags = 0) noexcept {
    return bsv_node_between(get(), values, low, high, flags);
  }
  bsv_node is(bsv_node values, std::uint32_t test, std::uint32_t flags = 0) noexcept {
    return bsv_node_is(get(), values, test, flags);
  }
  /// The tree takes its own share of `pattern` or `set`, so a temporary will do.
  bsv_node match(bsv_node values, const Pattern &pattern, std::uint32_t flags = 0) noexcept {
    if (values && !pattern.get()) keep_cause(pattern, "pattern is NULL");
    return bsv_node_match(get(), values, pattern.get(), flags);
  }
  bsv_node in(bsv_node values, const Set &set, std::uint32_t flags = 0) noexcept {
    if (values && !set.get()) keep_cause(set, "set is NULL");
    return bsv_node_in(get(), values, set.get(), flags);
  }
  bsv_node test(bsv_node values, bsv_test function, void *context, std::uint32_t flags = 0) noexcept {
    return bsv_node_test(get(), values, function, context, flags);
  }

  /// AND and OR, of a braced list or of a contiguous container.
  template <class Nodes = std::initializer_list<bsv_node>>
  bsv_node all(const Nodes &terms) noexcept {
    return bsv_node_and(get(), std::data(terms), std::size(terms));
  }
  template <class Nodes = std::initializer_list<bsv_node>>
  bsv_node any(const Nodes &terms) noexcept {
    return bsv_node_or(get(), std::data(terms), std::size(terms));
  }
  bsv_node negate(bsv_node term) noexcept { return bsv_node_not(get(), term); }

  /// Gives a node's type and unit, where those aren't null. For node 0 it gives the cause of the latest refusal.
  Status type(bsv_node node, std::uint32_t *type = nullptr, std::uint32_t *unit = nullptr) const noexcept {
    const Status status = Status::of(bsv_node_type, get(), node, type, unit);
    return cause_ && std::strstr(status.message(), symptom_) ? *cause_ : status;
  }

 private:
  friend class Expr;

  // The C builder sees only that the handle of a pattern or set that didn't compile is empty.
  template <class C>
  void keep_cause(const detail::Handle<C> &empty, const char *symptom) noexcept {
    cause_.reset(empty.failure_ ? new (std::nothrow) Status(*empty.failure_) : nullptr);
    symptom_ = symptom;
  }

  std::uint32_t float_order_ = 0;
  std::unique_ptr<const Status> cause_;
  const char *symptom_ = "";
};

/// A literal with a unit: `WithUnit{5, BSV_UNIT_DECIMAL | 2}` is 0.05, and `WithUnit{8766, BSV_UNIT_DATE}` 1994-01-01.
struct WithUnit {
  std::int64_t value;
  std::uint32_t unit;
};

/// A node whose operators and methods add further nodes to its Builder, which must stay where it is meanwhile.
///
/// An operand is another Expr of the same builder, or a literal: text, a bool, a number or a WithUnit. An integer has
/// BSV_UNIT_LITERAL, so it is a whole number beside a decimal, and counts the unit of a date or a time.
class Expr {
  template <class L, class R>
  using IfEitherIsExpr = std::enable_if_t<std::is_same_v<L, Expr> || std::is_same_v<R, Expr>, Expr>;

 public:
  Expr(Builder &builder, bsv_node node) noexcept : builder_(&builder), node_(node) {}
  Builder &builder() const noexcept { return *builder_; }
  /// 0 if it was refused.
  bsv_node node() const noexcept { return node_; }

  template <class Low, class High>
  Expr between(const Low &low, const High &high, std::uint32_t flags = 0) const noexcept {
    return wrap(builder_->between(node_, operand(low), operand(high), flags | builder_->float_order_));
  }

  /// Of a braced list or a container of operands. Numbers and texts become one set.
  template <class Members>
  Expr in(const Members &members) const {
    using Member = std::decay_t<decltype(*std::begin(members))>;
    if (std::distance(std::begin(members), std::end(members)) > most_bound_members) {
      if constexpr (std::is_convertible_v<Member, std::string_view>) return in_texts(members);
      else if constexpr (std::is_arithmetic_v<Member> && !std::is_same_v<Member, bool>)
        return in_numbers<Member>(members);
    }
    std::vector<bsv_node> equalities;
    for (const Member &member : members) equalities.push_back((*this == member).node_);
    return wrap(builder_->any(equalities));
  }
  template <class Member>
  Expr in(std::initializer_list<Member> members) const {
    return in<std::initializer_list<Member>>(members);
  }
  Expr in(const Set &set) const noexcept { return wrap(builder_->in(node_, set)); }

  Expr matches(const Pattern &pattern) const noexcept { return wrap(builder_->match(node_, pattern)); }
  Expr like(std::string_view pattern, Pattern::Escape escape = {}, std::uint32_t flags = 0) const noexcept {
    return matches(*Pattern::compile(BSV_PATTERN_LIKE, pattern, escape, flags));
  }
  /// `test` is a BSV_IS_ constant.
  Expr is(std::uint32_t test) const noexcept { return wrap(builder_->is(node_, test)); }

  /// Your own predicate: `bsv_status function(const bsv_column &values, const bsv_mask &selection, const bsv_output
  /// &out) noexcept`, which works as a bsv_test does. It is not copied, and must outlive the filters.
  template <class Function>
  Expr test(const Function *function) const noexcept {
    const bsv_test forward = [](void *context, const bsv_column *values, const bsv_mask *selection,
                                const bsv_output *hits) noexcept -> bsv_status {
      return (*static_cast<const Function *>(context))(*values, *selection, *hits);
    };
    return wrap(builder_->test(node_, forward, const_cast<Function *>(function)));
  }

  Expr cast(std::uint32_t type, std::uint32_t unit = 0, std::uint32_t flags = 0) const noexcept {
    return wrap(builder_->cast(node_, type, unit, flags));
  }

  /// A BSV_FN_ function, with this as its first argument: `phone.call(BSV_FN_SUBSTRING, 1, 2)`.
  template <class... Arguments>
  Expr call(std::uint32_t function, const Arguments &...arguments) const noexcept {
    return wrap(builder_->call(function, {node_, operand(arguments)...}));
  }

#define BITSIEVE_DETAIL_OPERATOR(symbol, method, op)                                 \
  template <class L, class R>                                                        \
  friend IfEitherIsExpr<L, R> operator symbol(const L &lhs, const R &rhs) noexcept { \
    return first_expr(lhs, rhs).method(lhs, op, rhs);                                \
  }
  BITSIEVE_DETAIL_OPERATOR(==, compare, BSV_EQ)
  BITSIEVE_DETAIL_OPERATOR(!=, compare, BSV_NE)
  BITSIEVE_DETAIL_OPERATOR(<, compare, BSV_LT)
  BITSIEVE_DETAIL_OPERATOR(<=, compare, BSV_LE)
  BITSIEVE_DETAIL_OPERATOR(>, compare, BSV_GT)
  BITSIEVE_DETAIL_OPERATOR(>=, compare, BSV_GE)
  BITSIEVE_DETAIL_OPERATOR(+, arithmetic, BSV_ADD)
  BITSIEVE_DETAIL_OPERATOR(-, arithmetic, BSV_SUBTRACT)
  BITSIEVE_DETAIL_OPERATOR(*, arithmetic, BSV_MULTIPLY)
  BITSIEVE_DETAIL_OPERATOR(/, arithmetic, BSV_DIVIDE)
  BITSIEVE_DETAIL_OPERATOR(%, arithmetic, BSV_REMAINDER)
#undef BITSIEVE_DETAIL_OPERATOR

  Expr operator&&(const Expr &rhs) const noexcept { return wrap(builder_->all({node_, operand(rhs)})); }
  Expr operator||(const Expr &rhs) const noexcept { return wrap(builder_->any({node_, operand(rhs)})); }
  Expr operator!() const noexcept { return wrap(builder_->negate(node_)); }

 private:
  // A longer list is made a set at once. A shorter one is bound member by member, and the filter joins those.
  static constexpr std::ptrdiff_t most_bound_members = 64;

  template <class L, class R>
  static Expr first_expr([[maybe_unused]] const L &lhs, [[maybe_unused]] const R &rhs) noexcept {
    if constexpr (std::is_same_v<L, Expr>) return lhs;
    else return rhs;
  }

  Expr wrap(bsv_node node) const noexcept { return {*builder_, node}; }

  template <class L, class R>
  Expr compare(const L &lhs, std::uint32_t op, const R &rhs) const noexcept {
    return wrap(builder_->compare(operand(lhs), op, operand(rhs), builder_->float_order_));
  }

  template <class L, class R>
  Expr arithmetic(const L &lhs, std::uint32_t op, const R &rhs) const noexcept {
    return wrap(builder_->arithmetic(operand(lhs), op, operand(rhs)));
  }

  template <class Number, class Members>
  Expr in_numbers(const Members &members) const {
    const std::vector<Number> copies(std::begin(members), std::end(members));
    bsv_column column = numbers(copies.data(), copies.size());
    column.unit = std::is_integral_v<Number> ? BSV_UNIT_LITERAL : 0;
    return in(*Set::compile(column, builder_->float_order_));
  }

  template <class Members>
  Expr in_texts(const Members &members) const {
    std::string bytes;
    std::vector<std::int64_t> offsets{0};
    for (const auto &member : members) offsets.push_back(static_cast<std::int64_t>(bytes.append(member).size()));
    return in(*Set::compile(strings(offsets.data(), offsets.size() - 1, bytes.data(), bytes.size())));
  }

  // Another builder's number could name some node of this one. The builder refuses 0.
  bsv_node operand(const Expr &other) const noexcept { return other.builder_ == builder_ ? other.node_ : 0; }

  // The narrower it is, the less arithmetic has to widen the other side.
  bsv_node operand(const WithUnit &literal) const noexcept {
    const auto narrow = static_cast<std::int32_t>(literal.value);
    return narrow == literal.value ? tagged(narrow, literal.unit) : tagged(literal.value, literal.unit);
  }

  template <class T>
  bsv_node operand(const T &value) const noexcept {
    if constexpr (std::is_convertible_v<const T &, std::string_view>) return builder_->literal(std::string_view(value));
    else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) return builder_->literal(value);
    else return tagged(value, BSV_UNIT_LITERAL);
  }

  template <class T>
  bsv_node tagged(T value, std::uint32_t unit) const noexcept {
    bsv_column column = constant(&value);
    column.unit = unit;
    return builder_->literal(column);
  }

  Builder *builder_;
  bsv_node node_;
};

inline Expr Builder::field(std::size_t index, std::uint32_t type, std::uint32_t unit) noexcept {
  return {*this, column(index, type, unit)};
}

class Filter : public detail::Handle<bsv_filter> {
 public:
  using Handle::Handle;

  static Result<Filter> compile(const Builder &builder, bsv_node root) noexcept {
    if (root == 0) return result<Filter>(builder.type(0), nullptr);
    return make_from<Filter>(builder, bsv_filter_new, root);
  }
  static Result<Filter> compile(const Expr &condition) noexcept {
    return compile(condition.builder(), condition.node());
  }

  /// `columns` is a braced list or a contiguous container.
  template <class Columns = std::initializer_list<bsv_column>>
  Status run(const Columns &columns, std::size_t rows, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return invoke(bsv_filter_run, get(), std::data(columns), std::size(columns), rows, flags, selection, &out);
  }
  Status run(detail::ColumnList columns, std::size_t rows, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return run<detail::ColumnList>(columns, rows, out, flags, selection);
  }
  Status run_arrow(const ArrowSchema &schema, const ArrowArray &batch, const bsv_output &out, std::uint32_t flags = 0,
                   const bsv_mask *selection = nullptr) const noexcept {
    return invoke(bsv_filter_run_arrow, get(), &schema, &batch, flags, selection, &out);
  }

  /// For each zone: FALSE if no row can pass, TRUE if every row does, and NULL if it must be read.
  template <class Statistics = std::initializer_list<bsv_statistics>>
  Status prune(const Statistics &columns, std::size_t zones, const bsv_output &out, std::uint32_t flags = 0,
               const bsv_mask *selection = nullptr) const noexcept {
    return invoke(bsv_filter_prune, get(), std::data(columns), std::size(columns), zones, flags, selection, &out);
  }

  std::string explain() const { return detail::explain(bsv_filter_explain, get()); }
};

/// One thread's memory of a Filter, from batch to batch: each dictionary's answers, and the best order of the terms.
class Evaluator : public detail::Handle<bsv_evaluator> {
 public:
  using Handle::Handle;

  /// It takes its own share of `filter`.
  static Result<Evaluator> create(const Filter &filter) noexcept {
    return make_from<Evaluator>(filter, bsv_evaluator_new);
  }

  /// ANDs `filter` to its own, in place of what `slot` held, and takes its own share of it. `flags` may be
  /// BSV_OPTIONAL.
  Status attach(std::size_t slot, const Filter &filter, std::uint32_t flags = 0) noexcept {
    // To C a null filter means an empty slot, so one that didn't compile must fail here, with its cause.
    if (!filter.get()) return create(filter).status();
    return invoke(bsv_evaluator_attach, get(), slot, filter.get(), flags);
  }
  /// Empties `slot`.
  Status detach(std::size_t slot) noexcept { return invoke(bsv_evaluator_attach, get(), slot, nullptr, 0u); }

  /// As Filter::run. `dictionary_ids` is null, or has an id for each column: the same one, if it isn't 0, promises the
  /// same dictionary.
  template <class Columns = detail::ColumnList>
  Status run(const Columns &columns, const std::uint64_t *dictionary_ids, std::size_t rows, const bsv_output &out,
             std::uint32_t flags = 0, const bsv_mask *selection = nullptr) noexcept {
    return invoke(bsv_evaluator_run, get(), std::data(columns), dictionary_ids, std::size(columns), rows, flags,
                  selection, &out);
  }

  /// Calls `bsv_status fetch(std::size_t column, std::size_t row, bsv_piece &piece)` for each piece that it needs.
  /// What `fetch` throws ends the scan, and is thrown again from here. With BSV_CONTINUE, these rows follow those of
  /// the last scan, whose pieces must still be readable.
  template <class Fetch>
  Status scan(Fetch &&fetch, std::size_t rows, const bsv_output &out, std::uint32_t flags = 0,
              const bsv_mask *selection = nullptr) {
    Fetcher<Fetch> fetcher{fetch, nullptr};
    const Status status =
        invoke(bsv_evaluator_scan, get(), &Fetcher<Fetch>::call, &fetcher, rows, flags, selection, &out);
    if (fetcher.thrown) std::rethrow_exception(fetcher.thrown);
    return status;
  }

  std::string explain() const { return detail::explain(bsv_evaluator_explain, get()); }

 private:
  // Keeps an exception from unwinding through the library.
  template <class Fetch>
  struct Fetcher {
    Fetch &fetch;
    std::exception_ptr thrown;

    static bsv_status call(void *context, std::size_t column, std::size_t row, bsv_piece *piece) noexcept {
      Fetcher &self = *static_cast<Fetcher *>(context);
#ifdef BITSIEVE_DETAIL_THROWS
      try {
        return self.fetch(column, row, *piece);
      } catch (...) {
        self.thrown = std::current_exception();
        return BSV_ERROR_DATA;
      }
#else
      return self.fetch(column, row, *piece);
#endif
    }
  };
};

}  // namespace bitsieve

#undef BITSIEVE_DETAIL_THROWS

#endif
