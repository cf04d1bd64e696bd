// bitsieve for C++17: owning handles, columns typed by their pointers, and errors as values.
//
// bitsieve.h documents what each call does. Here `out` comes before `flags` and `selection`, which have defaults.
// Nothing throws unless asked to, by Status::check() or Result::value(); those two don't exist under -fno-exceptions.
#ifndef BITSIEVE_HPP
#define BITSIEVE_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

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
  // Leaves the rest of the message unwritten: clearing it would show in the time of a small call.
  Status() noexcept {
    error_.status = BSV_OK;
    error_.row = SIZE_MAX;
    error_.message[0] = '\0';
  }

  bsv_error error_;
};

/// A Pattern, Set or Filter, or why it didn't compile. After a failure the handle is empty, and calls on it fail.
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

struct Free {
  void operator()(bsv_pattern *pattern) const noexcept { bsv_pattern_free(pattern); }
  void operator()(bsv_set *set) const noexcept { bsv_set_free(set); }
  void operator()(bsv_builder *builder) const noexcept { bsv_builder_free(builder); }
  void operator()(bsv_filter *filter) const noexcept { bsv_filter_free(filter); }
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
  template <class T, class Function, class... Arguments>
  static Result<T> make(Function function, Arguments... arguments) noexcept {
    C *pointer = nullptr;
    Status status = Status::of(function, arguments..., &pointer);
    return {status, T(pointer)};
  }

 private:
  std::unique_ptr<C, Free> pointer_;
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

/// One value for all rows. `rows` counts only when every operand of a call is constant.
template <class T, class = std::enable_if_t<!std::is_same_v<T, char>>>
bsv_column constant(const T *value, std::size_t rows = 1) noexcept {
  return detail::describe(type_of<T>, BSV_LAYOUT_CONSTANT, rows, value, {});
}
inline bsv_column constant(std::string_view text, std::size_t rows = 1) noexcept {
  return detail::describe(BSV_TYPE_BYTES, BSV_LAYOUT_CONSTANT, rows, nullptr, {}, text.data(), text.size());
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

  static Result<Pattern> compile(std::uint32_t kind, std::string_view text, char32_t escape = 0,
                                 std::uint32_t flags = 0) noexcept {
    return make<Pattern>(bsv_pattern_new, kind, text.data(), text.size(), escape, flags);
  }
  /// Matches where any of `texts` does.
  static Result<Pattern> compile_any(std::uint32_t kind, const bsv_column &texts, char32_t escape = 0,
                                     std::uint32_t flags = 0) noexcept {
    return make<Pattern>(bsv_pattern_any_new, kind, &texts, escape, flags);
  }

  Status run(const bsv_column &values, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return Status::of(bsv_match, &values, get(), flags, selection, &out);
  }
};

class Set : public detail::Handle<bsv_set> {
 public:
  using Handle::Handle;

  static Result<Set> compile(const bsv_column &members, std::uint32_t flags = 0) noexcept {
    return make<Set>(bsv_set_new, &members, flags);
  }

  Status run(const bsv_column &values, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return Status::of(bsv_in, &values, get(), flags, selection, &out);
  }
};

/// Builds the tree of a Filter, on one thread. It keeps its first error, which Filter::compile reports.
class Builder : public detail::Handle<bsv_builder> {
 public:
  Builder() noexcept : Handle(bsv_builder_new()) {}

  bsv_node column(std::size_t index, std::uint32_t type) noexcept { return bsv_node_column(get(), index, type); }
  template <class T>
  bsv_node column(std::size_t index) noexcept {
    return column(index, type_of<T>);
  }

  /// Literals are copied.
  bsv_node literal(const bsv_column &value) noexcept { return bsv_node_literal(get(), &value); }
  bsv_node literal(std::string_view text) noexcept { return literal(constant(text)); }
  template <class T, class = std::enable_if_t<!std::is_convertible_v<T, std::string_view>>>
  bsv_node literal(T value) noexcept {
    if constexpr (std::is_same_v<T, bool>) return bsv_node_int(get(), BSV_TYPE_BOOL, value);
    else return literal(constant(&value));
  }

  bsv_node arithmetic(bsv_node lhs, std::uint32_t op, bsv_node rhs, std::uint32_t flags = 0) noexcept {
    return bsv_node_arithmetic(get(), lhs, op, rhs, flags);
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
    return bsv_node_match(get(), values, pattern.get(), flags);
  }
  bsv_node in(bsv_node values, const Set &set, std::uint32_t flags = 0) noexcept {
    return bsv_node_in(get(), values, set.get(), flags);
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
};

class Filter : public detail::Handle<bsv_filter> {
 public:
  using Handle::Handle;

  static Result<Filter> compile(const Builder &builder, bsv_node root) noexcept {
    return make<Filter>(bsv_filter_new, builder.get(), root);
  }

  /// `columns` is a braced list or a contiguous container.
  template <class Columns = std::initializer_list<bsv_column>>
  Status run(const Columns &columns, std::size_t rows, const bsv_output &out, std::uint32_t flags = 0,
             const bsv_mask *selection = nullptr) const noexcept {
    return Status::of(bsv_filter_run, get(), std::data(columns), std::size(columns), rows, flags, selection, &out);
  }
  Status run_arrow(const ArrowSchema &schema, const ArrowArray &batch, const bsv_output &out, std::uint32_t flags = 0,
                   const bsv_mask *selection = nullptr) const noexcept {
    return Status::of(bsv_filter_run_arrow, get(), &schema, &batch, flags, selection, &out);
  }

  std::string explain() const {
    std::string plan(bsv_filter_explain(get(), nullptr, 0), '\0');
    bsv_filter_explain(get(), plan.data(), plan.size() + 1);
    return plan;
  }
};

}  // namespace bitsieve

#undef BITSIEVE_DETAIL_THROWS

#endif
