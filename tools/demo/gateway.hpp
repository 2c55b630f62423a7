#pragma once

namespace lanyard::demo {

/// A logout travels from a journal in MariaDB, through an elected publisher, to a gateway that
/// knows nothing but the chunks.
void showGateway();

}  // namespace lanyard::demo
