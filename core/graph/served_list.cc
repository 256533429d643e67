#include "core/graph/served_list.h"

namespace linkrec {
namespace {

constexpr uint8_t kFollowed = 16;
constexpr uint8_t kDismissed = 32;
static_assert(Impression::kOrigins == kFollowed);

}  // namespace

void Put(std::string& bytes, const ListSource& source) {
  PutVarint(bytes, source.scorer);
  PutVarint(bytes, source.model_version);
}

void Read(ByteReader& reader, ListSource& source) {
  source.scorer = reader.Varint();
  source.model_version = reader.Varint();
}

void Put(std::string& bytes, const Impression& impression) {
  PutVarint(bytes, impression.account);
  PutVarint(bytes, impression.rank);
  PutBigEndian(bytes, impression.merit_code);
  PutBigEndian<uint8_t>(bytes, impression.origin + (impression.followed ? kFollowed : 0) +
                                   (impression.dismissed ? kDismissed : 0));
}

void Read(ByteReader& reader, Impression& impression) {
  impression.account = reader.Varint();
  impression.rank = reader.Varint();
  impression.merit_code = reader.BigEndian<uint8_t>();
  const auto marks = reader.BigEndian<uint8_t>();
  impression.origin = marks % Impression::kOrigins;
  impression.followed = (marks & kFollowed) != 0;
  impression.dismissed = (marks & kDismissed) != 0;
}

void Put(std::string& bytes, const ServedList& list) {
  PutVarint(bytes, list.id);
  Put(bytes, list.source);
  PutString(bytes, list.screen);
  PutVarint(bytes, list.experiment);
  PutVarint(bytes, list.arm);
  PutVarint(bytes, list.items.size());
  for (const auto& [impression, arrival] : list.items) {
    Put(bytes, impression);
    PutVarint(bytes, arrival - impression.account);
  }
}

void Read(ByteReader& reader, ServedList& list) {
  list.id = reader.Varint();
  Read(reader, list.source);
  list.screen = reader.String();
  list.experiment = reader.Varint();
  list.arm = reader.Varint();
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    auto& [impression, arrival] = list.items.emplace_back();
    Read(reader, impression);
    arrival = impression.account + reader.Varint();
  }
}

}  // namespace linkrec
