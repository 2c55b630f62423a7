#include "controls.hpp"

#include <functional>
#include <map>
#include <stdexcept>

#include "base/text.hpp"
#include "options/duration.hpp"
#include "options/spelling.hpp"

namespace lanyard::mock {
namespace {

[[noreturn]] void refuse(std::string_view wanted, std::string_view found) {
  throw std::invalid_argument("expected " + std::string(wanted) + ", not \"" + printable(found) +
                              '"');
}

std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

template <typename Value>
Value lookUp(const std::map<std::string_view, Value>& choices, std::string_view typed) {
  if (const auto found = choices.find(options::canonical(typed)); found != choices.end()) {
    return found->second;
  }
  std::string names;
  for (const auto& [name, value] : choices) names.append(names.empty() ? "" : ", ").append(name);
  refuse("one of " + names, typed);
}

std::size_t readNumber(std::string_view text) {
  const auto number = parseNumber<std::size_t>(text);
  if (!number) refuse("a number", text);
  return *number;
}

std::chrono::milliseconds readDuration(std::string_view text) {
  constexpr std::chrono::years longest(1000);  // So that it also fits in microseconds.
  const bool negative = text.starts_with('-');
  const auto duration = parseDuration(text.substr(negative ? 1 : 0));
  if (!duration || *duration > longest) refuse("a duration such as 250ms or 13h", text);
  return negative ? -*duration : *duration;
}

/// Takes `name=value` from the start of the text.
std::pair<std::string, std::string_view> takeSetting(std::string_view& text) {
  const std::string_view word = takeWord(text);
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) refuse("name=value", word);
  return {options::canonical(word.substr(0, equals)), word.substr(equals + 1)};
}

std::size_t readTimes(std::string_view text) {
  return text == "always" ? Fault::always : readNumber(text);
}

void requireNothing(std::string_view text) {
  if (!text.empty()) refuse("nothing more", text);
}

Fault readFault(std::string_view text) {
  Fault fault;
  fault.action = lookUp<Action>({{"delay_reply", Action::delay_reply},
                                 {"drop_reply", Action::drop_reply},
                                 {"swallow_reply", Action::swallow_reply},
                                 {"cut_reply", Action::cut_reply},
                                 {"error_reply", Action::error_reply},
                                 {"raw_reply", Action::raw_reply},
                                 {"hold", Action::hold}},
                                takeWord(text));
  while (!text.empty()) {
    const std::string_view rest = text;
    const auto [name, value] = takeSetting(text);
    if (name == "node") {
      fault.node = readNumber(value);
    } else if (name == "command") {
      fault.command = value;
    } else if (name == "containing") {
      fault.containing = value;
    } else if (name == "times") {
      fault.times = readTimes(value);
    } else if (name == "delay") {
      fault.delay = readDuration(value);
    } else if (name == "text") {
      fault.text = rest.substr(rest.find('=') + 1);
      break;
    } else {
      refuse("node, command, containing, times, delay or text", name);
    }
  }
  if (fault.action == Action::raw_reply && !fault.text.empty()) fault.text += "\r\n";
  return fault;
}

/// The count, then a line for each.
std::string describe(const std::vector<Request>& requests) {
  std::string text = std::to_string(requests.size());
  for (const Request& request : requests) {
    text += '\n' + std::to_string(request.node) + ' ' + std::to_string(request.connection);
    for (const auto& word : request.words) text += ' ' + printable(word);
  }
  return text;
}

S3Fault readS3Fault(std::string_view text) {
  S3Fault fault;
  fault.action = lookUp<S3Action>(
      {{"reply", S3Action::reply}, {"drop_reply", S3Action::drop_reply}, {"hold", S3Action::hold}},
      takeWord(text));
  while (!text.empty()) {
    const auto [name, value] = takeSetting(text);
    if (name == "method") {
      fault.method = value;
    } else if (name == "containing") {
      fault.containing = value;
    } else if (name == "times") {
      fault.times = readTimes(value);
    } else if (name == "status") {
      fault.status = parseNumber<int>(value).value_or(0);
    } else if (name == "code") {
      fault.code = value;
    } else {
      refuse("method, containing, times, status or code", name);
    }
  }
  return fault;
}

std::string describe(const std::vector<S3Request>& requests) {
  std::string text = std::to_string(requests.size());
  for (const S3Request& request : requests) {
    text += '\n' + printable(request.method) + ' ' + std::to_string(request.status) + ' ' +
            std::to_string(request.bytes) + ' ' + printable(request.key);
  }
  return text;
}

std::string describe(const std::vector<std::string>& keys) {
  std::string text = std::to_string(keys.size());
  for (const auto& key : keys) text += '\n' + printable(key);
  return text;
}

std::string performOnS3(S3Server* s3, std::string_view argument) {
  if (s3 == nullptr) throw std::invalid_argument("there is no S3 endpoint without --s3");
  std::string result;
  const std::string name = options::canonical(takeWord(argument));
  const auto control = lookUp<std::function<void()>>(
      {{"inject", [&] { s3->inject(readS3Fault(argument)); }},
       {"remove", [&] { s3->removeObject(std::string(argument)); }},
       {"clear", [&] { s3->clear(); }},
       {"keys", [&] { result = describe(s3->keys()); }},
       {"clear_faults", [&] { s3->clearFaults(); }},
       {"pending_faults", [&] { result = std::to_string(s3->pendingFaults()); }},
       {"held", [&] { result = std::to_string(s3->held()); }},
       {"release_held", [&] { result = std::to_string(s3->releaseHeld()); }},
       {"requests", [&] { result = describe(s3->requests()); }},
       {"clear_requests", [&] { s3->clearRequests(); }}},
      name);
  if (name != "inject" && name != "remove") requireNothing(argument);
  control();
  return result;
}

}  // namespace

std::string Controls::answer(std::string_view line) {
  line = trim(options::withoutBom(line));
  if (line.empty()) return {};
  try {
    const std::string_view name = takeWord(line);
    const std::string result = perform(name, line);
    return result.empty() ? "ok\n" : "ok " + result + '\n';
  } catch (const std::exception& error) {
    return std::string("error: ") + error.what() + '\n';
  }
}

std::string Controls::perform(std::string_view name, std::string_view argument) {
  std::string result;
  const auto onNode = [&](void (Server::*method)(std::size_t)) {
    return [&, method] { (server_.*method)(readNumber(argument)); };
  };
  const auto plain = [&](auto control) {
    return [&, control] {
      requireNothing(argument);
      control();
    };
  };
  const auto restore = [&] {
    if (!snapshot_) throw std::invalid_argument("there is no snapshot yet");
    server_.restore(*snapshot_);
  };
  const auto addNode = [&] {
    const std::size_t node = server_.addNode();
    result = std::to_string(node) + ' ' + server_.address(node).toString();
  };
  lookUp<std::function<void()>>(
      {{"kill", onNode(&Server::kill)},
       {"freeze", onNode(&Server::freeze)},
       {"refuse", onNode(&Server::refuse)},
       {"revive", onNode(&Server::revive)},
       {"disconnect", onNode(&Server::disconnect)},
       {"connections", [&] { result = std::to_string(server_.connections(readNumber(argument))); }},
       {"s3", [&] { result = performOnS3(s3_, argument); }},
       {"add_node", plain(addNode)},
       {"inject", [&] { server_.inject(readFault(argument)); }},
       {"clear_faults", plain([&] { server_.clearFaults(); })},
       {"pending_faults", plain([&] { result = std::to_string(server_.pendingFaults()); })},
       {"release_held", plain([&] { result = std::to_string(server_.releaseHeld().size()); })},
       {"advance", [&] { server_.advanceClock(readDuration(argument)); }},
       {"flush_scripts", plain([&] { server_.flushScripts(); })},
       {"snapshot", plain([&] { snapshot_ = server_.snapshot(); })},
       {"restore", plain(restore)},
       {"key_count", plain([&] { result = std::to_string(server_.keyCount()); })},
       {"requests", plain([&] { result = describe(server_.requests()); })},
       {"clear_requests", plain([&] { server_.clearRequests(); })}},
      name)();
  return result;
}

}  // namespace lanyard::mock
