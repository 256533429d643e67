#include "tests/e2e/programs.h"

#include <stdexcept>

namespace linkrec {

void ProgramsTest::Start(const Words& flags, Words wrapper) {
  Words words = std::move(wrapper);
  words.insert(words.end(), {PathOf("linkrecd"), "--data", data_, "--listen", "127.0.0.1:0"});
  words.insert(words.end(), flags.begin(), flags.end());
  server_.emplace(words);
  address_ = server_->AwaitLog("listening on ");
  if (address_.empty()) throw std::runtime_error("linkrecd did not start: " + server_->Wait().err);
}

Outcome ProgramsTest::Stop(int signal) {
  server_->Signal(signal);
  return server_->Wait();
}

Outcome ProgramsTest::Linkrec(Words words, const std::string& input) const {
  words.insert(words.begin(), {"linkrec", "--server", address_});
  return Process(words, input).Wait();
}

std::string ProgramsTest::Tsv(Words words, const std::string& input) const {
  words.insert(words.begin(), {"--format", "tsv"});
  const Outcome outcome = Linkrec(words, input);
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(words) << ": " << outcome.err;
  return outcome.out;
}

}  // namespace linkrec
