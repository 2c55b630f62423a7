#include "objects/stores.hpp"

namespace lanyard::objects {

Result<std::unique_ptr<ObjectStore>> openS3Store(const ChunksUrl& /*place*/,
                                                 const Options& /*options*/,
                                                 const Environment& /*environment*/) {
  return Error(ErrorCode::invalid_option,
               "option chunks names S3, but Lanyard was built with LANYARD_WITH_S3 off");
}

}  // namespace lanyard::objects
