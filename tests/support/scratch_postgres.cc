#include "tests/support/scratch_postgres.h"

#include <csignal>
#include <stdexcept>

#include "tests/support/eventually.h"

namespace linkrec {

ScratchPostgres::ScratchPostgres(Words flags) : flags_(std::move(flags)) { Start(); }

ScratchPostgres::~ScratchPostgres() {
  if (server_) Stop(SIGQUIT);
}

void ScratchPostgres::Start() {
  Words words = {std::string(LINKREC_SOURCE) + "/scripts/scratch-postgres",
                 folder_.path(),
                 "-h",
                 "127.0.0.1",
                 "-p",
                 std::to_string(port_)};
  words.insert(words.end(), flags_.begin(), flags_.end());
  const auto has_started = [&] {
    if (!server_.emplace(words).AwaitLog("database system is ready").empty()) return true;
    if (const std::string log = server_->Log(); log.find("still in use") == std::string::npos)
      throw std::runtime_error("PostgreSQL did not start: " + log);
    return false;
  };
  if (!Eventually(has_started)) throw std::runtime_error("an earlier PostgreSQL does not end");
}

void ScratchPostgres::Stop(int signal) {
  server_->Signal(signal);
  server_->Wait();
  server_.reset();
}

std::string ScratchPostgres::Superuser() const {
  return "host=" + folder_.path().string() + " port=" + std::to_string(port_) +
         " user=postgres dbname=postgres";
}

Words ScratchPostgres::Command(const std::string& program, const Words& arguments) const {
  Words words = {LINKREC_SOURCE "/build/servers/postgres/bin/" + program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.push_back(Superuser());
  return words;
}

std::string ScratchPostgres::Sql(const std::string& sql) const {
  return OutputOf(Command("psql", {"-XqAt", "-F", "\t", "-v", "ON_ERROR_STOP=1"}), sql);
}

}  // namespace linkrec
