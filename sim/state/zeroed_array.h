#pragma once

#include <cstddef>
#include <new>
#include <span>

#include <sys/mman.h>

namespace gfxsim::sim {

/// A page-aligned array of zeros that costs memory only where it is touched.
template <class T>
class ZeroedArray {
 public:
  explicit ZeroedArray(size_t count) {
    if (count == 0) return;
    void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    elements_ = {static_cast<T*>(pages), count};
  }
  ZeroedArray(const ZeroedArray&) = delete;
  ZeroedArray& operator=(const ZeroedArray&) = delete;
  ~ZeroedArray() {
    if (!elements_.empty()) munmap(elements_.data(), elements_.size_bytes());
  }

  T* data() const { return elements_.data(); }

 private:
  std::span<T> elements_;
};

}  // namespace gfxsim::sim
