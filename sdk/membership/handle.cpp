#include "membership/handle.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lanyard::membership {
namespace {

/// Without a callback the C client writes to stderr. The callback gets no context, so it could
/// not find the user's sink; the session logs what matters.
void discardLog(const char* /*message*/) {}

constexpr int with_watch = 1;
constexpr int any_version = -1;

}  // namespace

Handle::Handle(Mailbox& mailbox, const std::string& servers, std::chrono::milliseconds timeout,
               std::string credentials)
    : mailbox_(mailbox), timeout_(timeout), credentials_(std::move(credentials)) {
  mailbox_.post([](auto& state) {
    state.link = Link::down;
    state.dropped = state.answered = false;
  });
  handle_ = zookeeper_init2(servers.c_str(), onEvent, static_cast<int>(timeout.count()), nullptr,
                            &mailbox_, ZOO_NO_LOG_CLIENTENV, discardLog);
  if (handle_ == nullptr) {
    mailbox_.post([](auto& state) { state.link = Link::ended; });
    return;
  }
  zoo_set_servers_resolution_delay(handle_, -1);
}

Handle::~Handle() {
  if (handle_ != nullptr) zookeeper_close(handle_);
}

std::uint64_t Handle::sessionId() const {
  return static_cast<std::uint64_t>(zoo_client_id(handle_)->client_id);
}

std::chrono::milliseconds Handle::grantedTimeout() const {
  return std::chrono::milliseconds(zoo_recv_timeout(handle_));
}

void Handle::onEvent(zhandle_t* /*handle*/, int type, int state, const char* /*path*/,
                     void* context) {
  static_cast<Mailbox*>(context)->post([&](auto& mail) {
    mail.changed = true;
    if (type != ZOO_SESSION_EVENT || mail.link == Link::ended) return;
    if (state == ZOO_CONNECTED_STATE) {
      mail.link = Link::up;
      return;
    }
    mail.dropped |= mail.link == Link::up;
    const bool final = state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE;
    mail.link = final ? Link::ended : Link::down;
  });
}

void Handle::answer(const void* context, Reply reply) {
  // The C client makes the context const on its way through.
  auto* const self = const_cast<Handle*>(static_cast<const Handle*>(context));
  self->mailbox_.post([&](auto& state) {
    self->reply_ = std::move(reply);
    state.answered = true;
  });
}

template <typename Send>
Handle::Reply Handle::request(Send send) {
  if (abandoned_) return {ZCLOSING};
  if (!credentials_.empty() && !authenticated_) {
    // From here on the C client repeats this on each reconnect.
    const int code = zoo_add_auth(handle_, "digest", credentials_.data(),
                                  static_cast<int>(credentials_.size()), nullptr, nullptr);
    if (code != ZOK) return {code};
    authenticated_ = true;
  }
  if (const int code = send(); code != ZOK) return {code};

  const auto deadline = Mailbox::Clock::now() + std::max(timeout_, grantedTimeout());
  if (!mailbox_.await(deadline, [](auto& state) { return state.answered || state.stopping; })
           .answered) {
    abandoned_ = true;
    mailbox_.post([](auto& state) {
      state.link = Link::ended;
      state.changed = true;
    });
    return {ZOPERATIONTIMEOUT};
  }
  mailbox_.post([](auto& state) { state.answered = false; });
  return std::move(reply_);
}

int Handle::exists(const std::string& path) {
  const auto done = [](int code, const Stat*, const void* self) { answer(self, {code}); };
  return request([&] { return zoo_aexists(handle_, path.c_str(), with_watch, done, this); }).code;
}

Handle::Reply Handle::children(const std::string& path, Watch watch) {
  const auto done = [](int code, const String_vector* names, const void* self) {
    Reply reply{code};
    if (code == ZOK) reply.children.assign(names->data, names->data + names->count);
    answer(self, std::move(reply));
  };
  const int watching = watch == Watch::yes ? with_watch : 0;
  return request([&] { return zoo_aget_children(handle_, path.c_str(), watching, done, this); });
}

Handle::Reply Handle::get(const std::string& path) {
  const auto done = [](int code, const char* data, int size, const Stat*, const void* self) {
    Reply reply{code};
    if (code == ZOK && size > 0) reply.data.assign(data, static_cast<std::size_t>(size));
    answer(self, std::move(reply));
  };
  return request([&] { return zoo_aget(handle_, path.c_str(), with_watch, done, this); });
}

int Handle::createEphemeral(const std::string& path, const std::string& data) {
  return create(path, data, ZOO_EPHEMERAL);
}

int Handle::createSequential(const std::string& stem) {
  return create(stem, "", ZOO_EPHEMERAL_SEQUENTIAL);
}

int Handle::create(const std::string& path, const std::string& data, int mode) {
  std::array<ACL, 2> rules{{{ZOO_PERM_ALL, ZOO_AUTH_IDS}, {ZOO_PERM_READ, ZOO_ANYONE_ID_UNSAFE}}};
  const ACL_vector guarded{rules.size(), rules.data()};
  const auto done = [](int code, const char*, const void* self) { answer(self, {code}); };
  const auto send = [&] {
    return zoo_acreate(handle_, path.c_str(), data.data(), static_cast<int>(data.size()),
                       credentials_.empty() ? &ZOO_OPEN_ACL_UNSAFE : &guarded, mode, done, this);
  };

  // Parents come only on demand: creating one that exists needs a right that we may not have.
  const int code = request(send).code;
  const std::string parent = path.substr(0, path.rfind('/'));
  if (code != ZNONODE || parent.empty()) return code;
  const int parent_code = create(parent, "", ZOO_PERSISTENT);
  return parent_code == ZOK || parent_code == ZNODEEXISTS ? request(send).code : parent_code;
}

int Handle::remove(const std::string& path) {
  const auto done = [](int code, const void* self) { answer(self, {code}); };
  return request([&] { return zoo_adelete(handle_, path.c_str(), any_version, done, this); }).code;
}

}  // namespace lanyard::membership
