#include "mysql/journal.hpp"

#include <openssl/err.h>
#include <openssl/x509_vfy.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <utility>

#include "base/random.hpp"
#include "base/text.hpp"
#include "journal/entries.hpp"
#include "journal/verdict.hpp"
#include "mysql/reader.hpp"
#include "mysql/writer.hpp"

namespace lanyard::mysql {
namespace {

using Kind = Call::Kind;
using std::chrono::milliseconds;

/// Counts the calls whose callers have yet to be told.
class Backlog {
 public:
  explicit Backlog(const Options& options)
      : most_calls_(options.max_pending), most_bytes_(options.max_pending_bytes) {}

  Result<void> enter(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (calls_ >= most_calls_) {
      return Error(ErrorCode::overloaded,
                   std::to_string(calls_) + " calls are already pending (see max_pending)");
    }
    if (bytes_ > 0 && bytes_ + bytes > most_bytes_) {
      return Error(ErrorCode::overloaded,
                   std::to_string(bytes_) + " bytes are already pending (see max_pending_bytes)");
    }
    ++calls_;
    bytes_ += bytes;
    return {};
  }

  void leave(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    --calls_;
    bytes_ -= bytes;
  }

 private:
  const std::size_t most_calls_;
  const std::size_t most_bytes_;
  std::mutex mutex_;  // Guards the members below.
  std::size_t calls_ = 0;
  std::size_t bytes_ = 0;
};

Call revokeCall(std::span<const Principal> principals, Effect effect) {
  auto entries = journal::packEntries(principals, effect);
  if (entries.empty()) return {.kind = Kind::now};
  return {
      .kind = Kind::revoke, .items = std::move(entries), .link = randomId(journal::link_length)};
}

Call verifyCall(const Token& token) {
  return {.kind = Kind::verify,
          .items = journal::subjectsOf(token),
          .issued_at = token.issued_at,
          .checked_at = std::max(token.issued_at, token.checked_at)};
}

Result<Stamp> stampOf(const Result<Answer>& answer) {
  if (!answer.ok()) return answer.error();
  return answer->stamp;
}

Result<Verification> verificationOf(const Result<Answer>& answer) {
  if (!answer.ok()) return answer.error();
  return Verification{answer->verdict, answer->stamp};
}

class Journal final : public journal::Journal {
 public:
  Journal(const Options& options, const JournalUrl& url, Defer defer)
      : defer_(std::move(defer)),
        backlog_(std::make_shared<Backlog>(options)),
        reader_(options, url),
        writer_(options, url) {}

  Result<void> start() { return writer_.start(); }

  Result<Stamp> now() override { return stampOf(await({.kind = Kind::now})); }
  Result<Stamp> revoke(std::span<const Principal> principals, Effect effect) override {
    return stampOf(await(revokeCall(principals, effect)));
  }
  Result<Verification> verify(const Token& token) override {
    return verificationOf(await(verifyCall(token)));
  }

  void asyncNow(Callback<Stamp> done) override {
    submit({.kind = Kind::now}, stampOf, std::move(done));
  }
  void asyncRevoke(std::span<const Principal> principals, Effect effect,
                   Callback<Stamp> done) override {
    submit(revokeCall(principals, effect), stampOf, std::move(done));
  }
  void asyncVerify(const Token& token, Callback<Verification> done) override {
    submit(verifyCall(token), verificationOf, std::move(done));
  }

  Result<journal::Heartbeat> heartbeat() override {
    const auto answer = await({.kind = Kind::heartbeat});
    if (!answer.ok()) return answer.error();
    return journal::Heartbeat{answer->stamp, answer->tail};
  }
  Result<std::vector<journal::LogEntry>> read(journal::EntryId after, milliseconds wait) override {
    return reader_.read(after, wait);
  }
  Result<std::vector<journal::Cutoff>> cutoffs(Stamp after) override {
    return reader_.cutoffs(after);
  }
  Result<std::string> chunkKey(const std::string& proposed) override {
    const auto answer = await({.kind = Kind::chunk_key, .items = {proposed}});
    if (!answer.ok()) return answer.error();
    return answer->chunk_key;
  }

  void close(milliseconds grace) override {
    writer_.close(grace);
    reader_.close();
  }

 private:
  Result<Answer> await(Call call) {
    const std::size_t bytes = call.bytes();
    if (const auto entered = backlog_->enter(bytes); !entered.ok()) return entered.error();
    const auto promise = std::make_shared<std::promise<Result<Answer>>>();
    auto future = promise->get_future();
    call.done = [promise](Result<Answer> answer) { promise->set_value(std::move(answer)); };
    writer_.submit(std::move(call));
    future.wait();
    backlog_->leave(bytes);
    return future.get();
  }

  template <typename T>
  void submit(Call call, Result<T> (*decode)(const Result<Answer>&), Callback<T> done) {
    const std::size_t bytes = call.bytes();
    auto callback = std::make_shared<Callback<T>>(std::move(done));
    if (const auto entered = backlog_->enter(bytes); !entered.ok()) {
      return defer_([callback, error = entered.error()] { (*callback)(error); });
    }
    call.done = [this, callback = std::move(callback), decode,
                 bytes](const Result<Answer>& answer) mutable {
      // Moved, so that what the callback holds is destroyed on the callback thread.
      defer_([backlog = backlog_, callback = std::move(callback), bytes, result = decode(answer)] {
        backlog->leave(bytes);
        (*callback)(result);
      });
    };
    writer_.submit(std::move(call));
  }

  const Defer defer_;
  const std::shared_ptr<Backlog> backlog_;  // Deferred tasks may outlive the journal.
  Reader reader_;
  Writer writer_;
};

/// The connector would report a bad file as a failed handshake, without its name.
bool holdsCertificates(const std::string& file) {
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(X509_STORE_new(),
                                                                      X509_STORE_free);
  const bool loaded = store && X509_STORE_load_file(store.get(), file.c_str()) == 1;
  ERR_clear_error();
  return loaded;
}

}  // namespace

Result<std::unique_ptr<journal::Journal>> openJournal(const Options& options, Defer defer) {
  const auto url = parseJournalUrl(options.journal);
  if (!url.ok()) return url.error();
  if (!options.journal_ca_file.empty() && !holdsCertificates(options.journal_ca_file)) {
    return Error(ErrorCode::invalid_option, "journal_ca_file: cannot read a certificate from \"" +
                                                printable(options.journal_ca_file) + "\"");
  }
  auto opened = std::make_unique<Journal>(options, *url, std::move(defer));
  if (const auto started = opened->start(); !started.ok()) return started.error();
  return std::unique_ptr<journal::Journal>(std::move(opened));
}

}  // namespace lanyard::mysql
