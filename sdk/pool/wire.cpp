#include "pool/wire.hpp"

namespace lanyard::pool {
namespace {

void appendReceiptKey(const Call& call, std::string_view writer_id, std::string& out) {
  resp::appendJoined(out, {call.request.receipt_prefix, writer_id, std::to_string(call.id)});
}

}  // namespace

void appendCall(const Call& call, std::string_view writer_id, std::string& out) {
  const Request& request = call.request;
  if (request.script == nullptr) {
    resp::appendArray(out, request.word_count);
    out += request.words;
    return;
  }

  const bool once = request.access == Access::write_once;
  std::size_t word_count = request.word_count;
  std::uint32_t key_count = request.key_count;
  for (const Call* rider : call.riders) {
    word_count += rider->request.word_count;
    key_count += rider->request.key_count;
  }
  resp::appendArray(out, word_count + (once ? 6 : 3));
  resp::appendBulk(out, call.send_script_text ? "EVAL" : "EVALSHA");
  resp::appendBulk(out, call.send_script_text ? request.script->text : request.script->sha1);
  resp::appendNumber(out, key_count + (once ? 1 : 0));
  if (once) appendReceiptKey(call, writer_id, out);
  out.append(request.words, 0, request.keys_size);
  for (const Call* rider : call.riders)
    out.append(rider->request.words, 0, rider->request.keys_size);
  if (once) {
    resp::appendNumber(out, call.receipt_expiry.count());
    if (call.earlier != nullptr) {
      appendReceiptKey(*call.earlier, writer_id, out);
    } else {
      resp::appendBulk(out, "");
    }
  }
  out.append(request.words, request.keys_size);
  for (const Call* rider : call.riders) out.append(rider->request.words, rider->request.keys_size);
}

}  // namespace lanyard::pool
