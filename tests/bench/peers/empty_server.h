#pragma once

namespace linkrec {

// The ceiling: serves a Recommend that does no work and returns ten fixed items, each an id and a
// score. Logs its address as linkrecd does, and never returns.
void ServeEmptyCalls();

}  // namespace linkrec
