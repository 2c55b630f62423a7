#include "pool/pool.hpp"

#include "io/deferral.hpp"
#include "pool/engine.hpp"

namespace lanyard::pool {

Pool::Pool(Options options, io::TlsContext tls)
    : engine_(std::make_unique<Engine>(std::move(options), std::move(tls))),
      dispatcher_(engine_->dispatcher()),
      timeout_(engine_->options().timeout) {}

Pool::~Pool() {
  close({});
}

void Pool::setMembers(const Result<std::vector<Address>>& members) {
  engine_->loop().post([this, members] { engine_->survey().setMembers(members); });
}

Result<void> Pool::waitUntilReady() {
  Result<void> ready;
  engine_->awaitCondition([&, deadline = Clock::now() + timeout_](Instant now) {
    const bool out_of_time = now >= deadline;
    const auto known = engine_->survey().readiness(out_of_time);
    if (known) ready = *known;
    return known.has_value();
  });
  return ready;
}

std::size_t Pool::admit(Call& call) {
  const Options& options = engine_->options();
  const std::size_t size = call.request.words.size();
  const std::size_t calls_before = pending_calls_.fetch_add(1, std::memory_order_relaxed);
  const std::size_t bytes_before = pending_bytes_.fetch_add(size, std::memory_order_relaxed);
  if (call.error) return calls_before;

  if (closed_.load(std::memory_order_relaxed)) {
    call.error = std::make_unique<Error>(closedError());
  } else if (calls_before >= options.max_pending) {
    call.error = std::make_unique<Error>(
        ErrorCode::overloaded,
        std::to_string(options.max_pending) + " calls are already pending (see max_pending)");
  } else if (bytes_before > 0 && bytes_before + size > options.max_pending_bytes) {
    call.error = std::make_unique<Error>(
        ErrorCode::overloaded,
        std::to_string(bytes_before) + " bytes are already pending (see max_pending_bytes)");
  }
  if (call.error) {
    pending_bytes_.fetch_sub(size, std::memory_order_relaxed);
    std::string().swap(call.request.words);
  }
  return calls_before;
}

void Pool::discharge(const Call& call) {
  pending_calls_.fetch_sub(1, std::memory_order_relaxed);
  pending_bytes_.fetch_sub(call.request.words.size(), std::memory_order_relaxed);
}

void Pool::await(Call& call) {
  admit(call);
  // Apart, because a write that waits for replicas takes much longer than a read.
  thread_local io::Yielding for_reads;
  thread_local io::Yielding for_writes;
  engine_->loop().await(call, call.request.writes() ? &for_writes : &for_reads);
  discharge(call);
}

void Pool::submit(std::unique_ptr<Call> call) {
  Call& admitted = *call;
  const bool refusals_overflow =
      admit(admitted) / 2 >= engine_->options().max_pending && !onCallbackThread();
  std::unique_ptr<io::Job> job = std::move(call);
  if (!refusals_overflow && engine_->loop().submit(job)) return;
  if (!admitted.error) admitted.error = std::make_unique<Error>(closedError());
  job->deliver();
}

void Pool::close(std::chrono::milliseconds grace) {
  closed_ = true;
  engine_->awaitCondition([this, deadline = Clock::now() + grace](Instant now) {
    if (!dispatcher_.idle() && now < deadline) return false;
    dispatcher_.close();
    engine_->survey().close();
    return true;
  });
  engine_->loop().stop();
}

void Pool::defer(std::function<void()> task) {
  io::deferOrRun(engine_->loop(), std::move(task));
}

LogSink Pool::logSink() {
  return [this](LogLevel level, std::string_view line) {
    engine_->logLater(level, std::string(line));
  };
}

bool Pool::onCallbackThread() const {
  return engine_->loop().onCallbackThread();
}

Stats Pool::stats() {
  Stats stats;
  engine_->awaitCondition([&](Instant /*now*/) {
    dispatcher_.describe(stats);
    engine_->survey().describe(stats);
    return true;
  });
  return stats;
}

}  // namespace lanyard::pool
