#include <algorithm>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "commands/words.hpp"
#include "lanyard/mock_s3.hpp"
#include "objects/environment.hpp"
#include "s3/access.hpp"
#include "s3/bucket.hpp"
#include "s3/listener.hpp"

namespace lanyard::mock {
namespace {

constexpr std::size_t most_requests = 100'000;

std::string usualCode(int status) {
  switch (status) {
    case 301:
      return "PermanentRedirect";
    case 403:
      return "AccessDenied";
    case 404:
      return "NoSuchKey";
    case 409:
      return "ConditionalRequestConflict";
    case 412:
      return "PreconditionFailed";
    case 503:
      return "SlowDown";
    default:
      return status >= 500 ? "InternalError" : "InvalidRequest";
  }
}

/// Everything but the network. Its mutex guards all of it.
struct Service {
  explicit Service(const S3Config& config)
      : clock_offset(config.clock_offset),
        access{config.region, {config.credentials}},
        bucket{config.bucket, config.page_size} {
    if (config.page_size == 0) throw std::invalid_argument("page_size must be at least 1");
  }

  [[nodiscard]] s3::Time now() const { return s3::Time::clock::now() + clock_offset; }

  void receive(s3::Request request, s3::Respond respond) {
    const std::lock_guard lock(mutex);
    if (auto refused = access.check(request, now())) {
      return respond(answer(std::move(request), std::move(refused)));
    }
    const auto fault = takeFault(request);
    if (!fault) return respond(answer(std::move(request)));
    switch (fault->action) {
      case S3Action::reply:
        return respond(answer(std::move(request), s3::refusal(fault->status, fault->code)));
      case S3Action::drop_reply:
        answer(std::move(request));
        return respond(std::nullopt);
      case S3Action::hold:
        held.emplace_back(std::move(request), std::move(respond));
    }
  }

  /// Logs the request, and applies it unless it is refused.
  s3::Reply answer(s3::Request request, std::optional<s3::Reply> refused = std::nullopt) {
    S3Request entry{.method = request.head.method,
                    .key = request.key(),
                    .conditional = request.head.headers.contains("if-match") ||
                                   request.head.headers.contains("if-none-match"),
                    .bytes = request.body.size()};
    s3::Reply reply = refused ? std::move(*refused) : bucket.serve(std::move(request), now());
    reply.headers["date"] = s3::httpDate(now());
    entry.status = reply.status;
    if (reply.status == 200 && reply.body && !entry.key.empty()) entry.bytes = reply.body->size();
    log.push_back(std::move(entry));
    if (log.size() > most_requests) log.pop_front();
    return reply;
  }

  std::optional<S3Fault> takeFault(const s3::Request& request) {
    const auto found = std::ranges::find_if(faults, [&](const S3Fault& fault) {
      return (fault.method.empty() || fault.method == request.head.method) &&
             request.key().find(fault.containing) != std::string::npos;
    });
    if (found == faults.end()) return std::nullopt;
    S3Fault fault = *found;
    if (--found->times == 0) faults.erase(found);
    return fault;
  }

  std::mutex mutex;
  const std::chrono::seconds clock_offset;
  s3::Access access;
  s3::Bucket bucket;
  std::vector<S3Fault> faults;
  std::vector<std::pair<s3::Request, s3::Respond>> held;
  std::deque<S3Request> log;
};

/// The service, locked for as long as this lives.
class Locked {
 public:
  explicit Locked(Service& service) : service_(service), lock_(service.mutex) {}
  Service* operator->() const { return &service_; }

 private:
  Service& service_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace

struct S3Server::Parts {
  explicit Parts(const S3Config& config)
      : service(std::make_shared<Service>(config)),
        listener(config.port, [this](s3::Request request, s3::Respond respond) {
          service->receive(std::move(request), std::move(respond));
        }) {}

  [[nodiscard]] Locked lock() const { return Locked(*service); }

  std::shared_ptr<Service> service;  // Shared with the credentials callbacks of `options()`.
  s3::Listener listener;
};

S3Server::S3Server(const S3Config& config) : parts_(std::make_unique<Parts>(config)) {}

S3Server::~S3Server() {
  parts_->listener.stop();
  parts_->lock()->held.clear();
}

std::string S3Server::endpoint() const {
  return "http://127.0.0.1:" + std::to_string(parts_->listener.port());
}

std::string S3Server::url(const std::string& prefix) const {
  const Locked service = parts_->lock();
  return "s3://" + service->bucket.name + '/' + prefix + "?s3_endpoint=" + endpoint() +
         "&s3_region=" + service->access.region;
}

Options S3Server::options(const std::string& prefix) const {
  Options options = *Options::fromUrl(url(prefix));
  options.s3_credentials = [service = parts_->service]() -> Result<S3Credentials> {
    return Locked(*service)->access.issued.back();
  };
  return options;
}

std::vector<std::string> S3Server::environment() const {
  const Locked service = parts_->lock();
  return objects::variablesFor(endpoint(), service->access.region, service->access.issued.back());
}

void S3Server::rotateCredentials(const S3Credentials& credentials) {
  parts_->lock()->access.issued.push_back(credentials);
}

void S3Server::inject(S3Fault fault) {
  if (fault.times == 0) throw std::invalid_argument("a fault's times must be at least 1");
  if (fault.action == S3Action::reply &&
      (fault.status < 300 || fault.status > 599 || fault.status == 304)) {
    throw std::invalid_argument("a fault's status must be from 300 to 599, and not 304");
  }
  if (fault.code.empty()) fault.code = usualCode(fault.status);
  fault.method = upperCase(fault.method);
  parts_->lock()->faults.push_back(std::move(fault));
}

void S3Server::clearFaults() {
  parts_->lock()->faults.clear();
}

std::size_t S3Server::pendingFaults() const {
  return parts_->lock()->faults.size();
}

std::size_t S3Server::held() const {
  return parts_->lock()->held.size();
}

std::size_t S3Server::releaseHeld() {
  const Locked service = parts_->lock();
  auto released = std::exchange(service->held, {});
  for (auto& [request, respond] : released) respond(service->answer(std::move(request)));
  return released.size();
}

std::vector<S3Request> S3Server::requests() const {
  const Locked service = parts_->lock();
  return {service->log.begin(), service->log.end()};
}

void S3Server::clearRequests() {
  parts_->lock()->log.clear();
}

std::size_t S3Server::connections() const {
  return parts_->listener.accepted();
}

std::vector<std::string> S3Server::keys() const {
  const Locked service = parts_->lock();
  std::vector<std::string> keys;
  for (const auto& [key, object] : service->bucket.objects) keys.push_back(key);
  return keys;
}

std::optional<std::string> S3Server::object(const std::string& key) const {
  const Locked service = parts_->lock();
  const auto found = service->bucket.objects.find(key);
  if (found == service->bucket.objects.end()) return std::nullopt;
  return *found->second.bytes;
}

void S3Server::setObject(const std::string& key, std::string bytes) {
  const Locked service = parts_->lock();
  service->bucket.objects.insert_or_assign(key, s3::Object(std::move(bytes), service->now()));
}

void S3Server::removeObject(const std::string& key) {
  parts_->lock()->bucket.objects.erase(key);
}

void S3Server::clear() {
  parts_->lock()->bucket.objects.clear();
}

void S3Server::ageObjects(std::chrono::seconds by) {
  const Locked service = parts_->lock();
  for (auto& [key, object] : service->bucket.objects) object.modified -= by;
}

}  // namespace lanyard::mock
