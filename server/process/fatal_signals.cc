// The heap may be what is broken, so nothing here allocates once a signal has come.

#include "server/process/fatal_signals.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <string_view>
#include <tuple>

#include "absl/debugging/symbolize.h"
#include "absl/time/civil_time.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

constexpr int kMostFrames = 64;
constexpr std::array kFatalSignals = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};

bool as_json = false;
std::array<struct sigaction, NSIG> earlier_actions;

template <typename... Args>
void WriteLine(fmt::format_string<Args...> format, Args&&... args) {
  std::array<char, 400> text{};
  char* end = fmt::format_to_n(text.data(), text.size(), format, std::forward<Args>(args)...).out;
  const auto needs_escaping = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
  std::replace_if(text.data(), end, needs_escaping, '?');

  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const absl::CivilSecond time = absl::CivilSecond(1970) + now.tv_sec;
  std::array<char, 500> line{};
  end = fmt::format_to(line.data(), "{}{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z{}{}{}\n",
                       as_json ? R"({"time":")" : "", time.year(), time.month(), time.day(),
                       time.hour(), time.minute(), time.second(), now.tv_nsec / 1'000'000,
                       as_json ? R"(","level":"critical","message":")" : " critical ",
                       std::string_view(text.data(), end), as_json ? "\"}" : "");
  std::ignore = write(STDERR_FILENO, line.data(), end - line.data());
}

// The file and the offset let addr2line place a frame of a program that has lost its symbols.
void WriteFrame(int number, void* address) {
  std::array<char, 256> symbol{};
  if (!absl::Symbolize(address, symbol.data(), symbol.size())) symbol = {'?'};
  Dl_info module{};
  const bool placed = dladdr(address, &module) != 0 && module.dli_fname != nullptr;
  WriteLine("  #{} {} ({}+{:#x})", number, symbol.data(), placed ? module.dli_fname : "?",
            reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(module.dli_fbase));
}

void OnFatalSignal(int signal) {
  // A second fault, here or on another thread, then ends the process at once.
  for (const int fatal : kFatalSignals) sigaction(fatal, &earlier_actions[fatal], nullptr);
  WriteLine("linkrecd is ending on SIG{}; the stack of thread {} follows", sigabbrev_np(signal),
            gettid());
  std::array<void*, kMostFrames> frames{};
  const int count = backtrace(frames.data(), frames.size());
  for (int i = 1; i < count; ++i) WriteFrame(i, frames[i]);
  raise(signal);
}

}  // namespace

void LogWithoutMemory(const char* message) { WriteLine("{}", message); }

void LogFatalSignals(bool json) {
  as_json = json;
  // These calls load their libraries and tables now, which a signal handler could not safely do.
  absl::InitializeSymbolizer("linkrecd");
  void* frame = nullptr;
  backtrace(&frame, 1);
  std::array<char, 64> symbol{};
  absl::Symbolize(frame, symbol.data(), symbol.size());

  struct sigaction action {};
  action.sa_handler = OnFatalSignal;
  for (const int signal : kFatalSignals) {
    sigaction(signal, &action, &earlier_actions[signal]);
  }
}

}  // namespace linkrec
