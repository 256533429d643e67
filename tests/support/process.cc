#include "tests/support/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>

namespace linkrec {

std::string PathOf(const std::string& program) {
  return program == "linkrec" || program == "linkrecd" ? LINKREC_BIN "/" + program : program;
}

Process::Process(const Words& words, const std::string& input) {
  const std::string program = PathOf(words[0]);
  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, folder_.Write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, folder_.Write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, 2, folder_.Write("err", "").c_str(), O_WRONLY, 0);
  if (posix_spawnp(&pid_, program.c_str(), &files, nullptr, argv.data(), environ) != 0) {
    throw std::runtime_error("cannot start " + program);
  }
  posix_spawn_file_actions_destroy(&files);
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  Wait();
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Outcome Process::Wait() {
  int status = 0;
  waitpid(pid_, &status, 0);
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          ReadFile(folder_.path() / "out"), ReadFile(folder_.path() / "err")};
}

std::optional<int> Process::EndedWith() const {
  siginfo_t exited{};
  if (pid_ != 0) waitid(P_PID, pid_, &exited, WEXITED | WNOHANG | WNOWAIT);
  if (exited.si_pid == 0) return std::nullopt;
  return exited.si_code == CLD_EXITED ? exited.si_status : 128 + exited.si_status;
}

std::string Process::AwaitLog(const std::string& text) const {
  for (siginfo_t exited{}; true; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const std::string log = Log();
    const size_t at = log.find(text);
    if (const size_t end = log.find('\n', at); end != std::string::npos) {
      return log.substr(at + text.size(), end - at - text.size());
    }
    if (exited.si_pid != 0) return "";
    waitid(P_PID, pid_, &exited, WEXITED | WNOHANG | WNOWAIT);
  }
}

int FreePort() {
  static std::set<int> given;
  while (true) {
    const int port = 10'000 + std::random_device()() % 20'000;
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool free =
        bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    close(probe);
    if (free && given.insert(port).second) return port;
  }
}

std::string OutputOf(const Words& words, const std::string& input) {
  const Outcome outcome = Process(words, input).Wait();
  if (outcome.status != 0) throw std::runtime_error(words[0] + " failed: " + outcome.err);
  return outcome.out;
}

}  // namespace linkrec
