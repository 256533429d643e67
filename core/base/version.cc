#include "core/base/version.h"

namespace linkrec {

const char* Version() { return LINKREC_VERSION; }

}  // namespace linkrec
