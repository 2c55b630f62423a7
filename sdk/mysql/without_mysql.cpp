#include "mysql/journal.hpp"

namespace lanyard::mysql {

Result<std::unique_ptr<journal::Journal>> openJournal(const Options& /*options*/, Defer /*defer*/) {
  return Error(ErrorCode::invalid_option,
               "option journal needs a build of Lanyard with LANYARD_WITH_MYSQL=ON");
}

}  // namespace lanyard::mysql
