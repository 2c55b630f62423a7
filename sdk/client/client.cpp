#include "lanyard/client.hpp"

#include <exception>
#include <utility>

#include "base/failures.hpp"
#include "base/key_space.hpp"
#include "base/text.hpp"
#include "client/disposal.hpp"
#include "client/parts.hpp"
#include "options/validate.hpp"

namespace lanyard {
namespace {

constexpr std::chrono::seconds closing_grace{1};

}  // namespace

Client::Parts::Parts(const Options& options, const io::TlsContext& tls)
    : records(keyPrefix(options)), backends(options, tls) {}

Client::Parts::~Parts() {
  close();
}

Result<void> Client::Parts::open(const Options& options) {
  std::unique_ptr<objects::ObjectStore> chunks;
  if (options.feed && !options.chunks.empty()) {
    Options for_chunks = options;
    for_chunks.log = backends.logSink();
    auto opened = objects::openObjectStore(for_chunks);
    if (!opened.ok()) return opened.error();
    chunks = *std::move(opened);
  }

  Result<void> journal_ready = backends.openStore();
  if (!options.journal.empty()) {
    if (!journal_ready.ok()) return journal_ready;
    journal_ready = backends.openJournal();
  }
  // The chunks can stand in for the journal until it is back.
  if (!journal_ready.ok() && !(chunks && isOutage(journal_ready.error()))) return journal_ready;
  if (!options.feed) {
    index.emplace(index::DigestKey::random());
    return {};
  }

  revocation::JournalAccess journal;
  if (backends.hasJournal()) {
    journal.get = [this] { return backends.journalForFeed(); };
    journal.origin = [this] { return backends.journalOrigin(); };
    if (!journal_ready.ok()) journal.outage = journal_ready.error();
  }
  return feed.emplace(options, std::move(journal), std::move(chunks), backends.logSink())
      .start(index);
}

void Client::Parts::close() {
  backends.close(closing_grace);
  if (feed) feed->stop();
}

Result<Client> Client::connect(std::string_view url) {
  const auto options = Options::fromUrl(url);
  if (!options.ok()) return options.error();
  return connect(*options);
}

Result<Client> Client::connect(const Options& options) {
  if (const auto valid = validate(options); !valid.ok()) return valid.error();
  const auto tls = io::makeTlsContext(options);
  if (!tls.ok()) return tls.error();

  try {
    auto parts = std::make_unique<Parts>(options, *tls);
    if (const auto opened = parts->open(options); !opened.ok()) return opened.error();
    return Client(std::move(parts));
  } catch (const std::runtime_error& thrown) {
    // Out of threads or descriptors.
    return Error(ErrorCode::overloaded, "cannot start a client: " + printable(thrown.what()));
  }
}

Client::Client(std::unique_ptr<Parts> parts) noexcept : parts_(std::move(parts)) {}

Client::Client(Client&& other) noexcept = default;

Client& Client::operator=(Client&& other) noexcept {
  const Client previous(std::exchange(parts_, std::move(other.parts_)));
  return *this;
}

Client::~Client() {
  dispose(parts_);
}

void Client::close() {
  parts_->close();
}

Stats Client::stats() const {
  Stats stats = parts_->backends.stats();
  stats.index_records = parts_->index->records();
  stats.index_bytes = parts_->index->bytes();
  if (parts_->feed) parts_->feed->describe(stats);
  return stats;
}

}  // namespace lanyard
