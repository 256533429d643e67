// The pieces that stored formats are made of.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace linkrec {

// Appends the most significant byte first, so that keys sort by number.
template <typename T>
void PutBigEndian(std::string& out, T value) {
  for (int shift = 8 * sizeof(T) - 8; shift >= 0; shift -= 8) {
    out += static_cast<char>(value >> shift);
  }
}

// Appends seven bits to a byte, lowest first. A byte's top bit says that another comes after it.
inline void PutVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

// Appends the length as a varint, and then the bytes.
inline void PutString(std::string& out, std::string_view text) {
  PutVarint(out, text.size());
  out += text;
}

// Appends the value in IEEE 754 double precision, most significant byte first.
inline void PutDouble(std::string& out, double value) {
  PutBigEndian(out, std::bit_cast<uint64_t>(value));
}

// Appends each value in IEEE 754 single precision, least significant byte first.
inline void PutFloats(std::string& out, std::span<const float> values) {
  static_assert(std::endian::native == std::endian::little);
  out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

// Reads what the functions above wrote. Reading past the end gives zeros, and makes ok() false.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  size_t remaining() const { return rest_.size(); }
  // Returns true if all bytes were read, and no read went past the end.
  bool complete() const { return ok_ && rest_.empty(); }

  template <typename T>
  T BigEndian() {
    T value = 0;
    for (const char byte : Take(sizeof(T))) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const uint64_t byte = static_cast<uint8_t>(rest_[0]);
      rest_.remove_prefix(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    ok_ = false;
    return 0;
  }

  std::string_view String() { return Take(Varint()); }

  double Double() { return std::bit_cast<double>(BigEndian<uint64_t>()); }

  void Floats(std::span<float> values) {
    Take(values.size_bytes()).copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
  }

  std::string_view Take(size_t count) {
    if (count > rest_.size()) {
      ok_ = false;
      return {};
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace linkrec
