#include "topology/slot.hpp"

#include <boost/crc.hpp>

namespace lanyard::topology {

Slot slotOf(std::string_view hash_tag) noexcept {
  boost::crc_xmodem_t crc;
  crc.process_bytes(hash_tag.data(), hash_tag.size());
  return static_cast<Slot>(crc.checksum() % slot_count);
}

}  // namespace lanyard::topology
