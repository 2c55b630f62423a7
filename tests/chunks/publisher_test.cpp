#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "chunks/inspect.hpp"
#include "site.hpp"
#include "support/relay.hpp"

namespace lanyard::test {
namespace {

using mock::S3Action;

std::future<Result<Stamp>> publishAside(Publisher& publisher) {
  return std::async(std::launch::async, [&publisher] { return publisher.publish(); });
}

TEST_CASE("every store's journal is published, from its cutoffs and then from its log") {
  const Store store(GENERATE(from_range(storeKinds())));
  const stack::TempFolder folder;
  Options options = *Options::fromUrl(store.url());
  options.chunks = "file://" + folder.path().string();
  const Client writer = connect(options);
  const Stamp issued = *writer.now();
  // The first page of cutoffs would end in the middle of the second batch.
  for (int uid = 0; uid < 9000;) {
    std::vector<Principal> batch;
    while (batch.size() < 3000) batch.push_back(Principal::user(std::to_string(uid++)));
    *writer.revoke(batch);
  }
  Publisher publisher = *Publisher::connect(options);
  *publisher.publish();
  const Stamp last = *writer.revoke(Principal::session("phone"), Effect::refresh_claims);
  CHECK(*publisher.publish() > last);
  CHECK(publisher.stats().rebuilds == 1);
  CHECK(publisher.stats().records == 9001);

  const Client gateway = connect(options.chunks);
  CHECK(gateway.stats().index_records == 9001);
  CHECK(*gateway.isRevoked("5999", issued));
  CHECK(*gateway.verdict({.uid = "bob", .session = "phone", .issued_at = issued}) ==
        Verdict::needs_refresh);
  CHECK_FALSE(*gateway.isRevoked("bob", issued));
}

TEST_CASE("a round is one write for each chunk and then one for head, and reads neither back") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  site.s3.clearRequests();
  for (int batch = 0; batch < 5; ++batch) site.revoke(100);
  const Stamp busy = *publisher.publish();
  CHECK(*publisher.publish() > busy);

  std::vector<std::string> written;
  for (const auto& request : site.s3.requests()) {
    if (request.method == "PUT") written.push_back(request.key);
    if (!request.key.empty()) CHECK(request.conditional);
    if (request.method == "GET" && !request.key.empty()) CHECK(request.status == 304);
  }
  CHECK(written == std::vector<std::string>{site.chunkKey(), Site::head_key, Site::head_key});
}

TEST_CASE("no answer from S3 loses a record", "[L6]") {
  Site site;
  Publisher publisher = site.publisher();
  for (const char* object : {".chunk", "head"}) {
    for (const int status : {0, 404, 409, 412, 503}) {
      CAPTURE(object, status);
      site.revoke();
      site.s3.inject({.method = "PUT",
                      .containing = object,
                      .times = 2,
                      .action = status == 0 ? S3Action::drop_reply : S3Action::reply,
                      .status = status == 0 ? 503 : status});
      *publisher.publish();
      CHECK(site.s3.pendingFaults() == 0);
      CHECK(site.isPublished());
    }
  }
}

TEST_CASE("head does not move past a chunk that could not be written", "[L6]") {
  Site site;
  Publisher publisher = site.publisher();
  const Stamp before = *publisher.publish();
  site.revoke();
  site.s3.inject({.method = "PUT", .containing = ".chunk", .status = 403});
  CHECK(codeOf(publisher.publish()) == ErrorCode::authentication);
  CHECK(publisher.stats().last_failure.has_value());
  CHECK(site.head().complete_until == before);
  *publisher.publish();
  CHECK_FALSE(publisher.stats().last_failure.has_value());
  CHECK(site.isPublished());
}

TEST_CASE("an old leader that wakes just before its PUT undoes nothing", "[L6]") {
  Site site;
  Publisher old_leader = site.publisher();
  Publisher new_leader = site.publisher();
  if (GENERATE(false, true)) {
    site.revoke();
    *old_leader.publish();
  }
  site.revoke();
  site.s3.inject(
      {.method = "PUT", .containing = GENERATE(".chunk", "head"), .action = S3Action::hold});
  auto late = publishAside(old_leader);
  REQUIRE(eventually([&] { return site.s3.held() == 1; }));

  if (GENERATE(false, true)) site.s3.clear();
  site.revoke(3);
  const Stamp until = *new_leader.publish();
  site.s3.releaseHeld();
  CHECK(late.get().ok());
  CHECK(old_leader.stats().lost_races > 0);
  CHECK(site.head().complete_until >= until);
  CHECK(site.isPublished());
}

TEST_CASE("racing publishers lose nothing", "[L6]") {
  Site site;
  std::vector<Publisher> publishers;
  while (publishers.size() < 3) publishers.push_back(site.publisher());
  std::uint64_t lost_races = 0;
  for (int round = 0; round < 30; ++round) {
    std::vector<std::future<Result<Stamp>>> rounds;
    for (Publisher& publisher : publishers) {
      site.revoke(10);
      rounds.push_back(publishAside(publisher));
    }
    for (auto& published : rounds) *published.get();
    REQUIRE(site.isPublished());
    if (round % 10 == 5) site.s3.clear();
    if (round % 7 == 6) site.store.advanceClock(30min);
  }
  for (const Publisher& publisher : publishers) lost_races += publisher.stats().lost_races;
  CHECK(lost_races > 0);
}

TEST_CASE("a publisher mends what is missing, corrupt or short", "[L5]") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  const std::string older_chunk = site.s3.object(site.chunkKey()).value();
  site.revoke(2);
  *publisher.publish();
  const Client running = connect(site.gateway());
  const auto checkMended = [&] {
    const auto rebuilds = publisher.stats().rebuilds;
    *publisher.publish();
    CHECK(publisher.stats().rebuilds == rebuilds + 1);
    CHECK(site.isPublished());
    site.revoke();
    *publisher.publish();
    CHECK(eventually([&] { return site.isCompleteIn(running); }));
  };

  site.s3.setObject(site.chunkKey(), older_chunk);
  const auto bucket = *objects::openObjectStore(site.gateway());
  const auto status = chunks::inspect(*bucket)->chunks.at(0);
  CHECK((status.count == 1 && status.least_count == 3 && status.problem));
  checkMended();
  for (const std::string& key : {site.chunkKey(), std::string(Site::head_key)}) {
    for (const Harm how : {Harm::removed, Harm::emptied, Harm::cut, Harm::flipped}) {
      harm(site.s3, key, how);
      checkMended();
    }
  }
  site.s3.setObject(Site::head_key, std::string(chunks::Head::most_bytes + 1, 'x'));
  checkMended();
  site.s3.clear();
  checkMended();
  CHECK_FALSE(chunks::inspect(*bucket)->chunks.at(0).problem.has_value());
}

TEST_CASE("a running client follows a rebuilt chunk that has fewer records") {
  Site site;
  Publisher publisher = site.publisher();
  *publisher.publish();
  for (int again = 0; again < 5; ++again) *site.writer.revoke(Principal::user("again"));
  *publisher.publish();
  const Client running = connect(site.gateway());
  site.s3.clear();
  site.revoke();
  *site.publisher().publish();
  CHECK(site.head().chunks.begin()->second.count == 2);
  CHECK(eventually([&] { return site.isCompleteIn(running); }));
}

TEST_CASE("an object of a newer version is left alone") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  const std::string key = GENERATE(false, true) ? site.chunkKey() : Site::head_key;
  std::string newer = site.s3.object(key).value();
  newer[8] = 2;
  site.s3.setObject(key, newer);
  site.revoke();
  for (const Error& error :
       {publisher.publish().error(), Client::connect(site.gateway()).error()}) {
    CHECK(contains(error.message, key + " has format version 2"));
  }
  CHECK((site.s3.object(key) == newer));
}

TEST_CASE("the chunks keep a logout that a restore has undone", "[L9]") {
  Site site;
  // From before the journal had a key, or after.
  mock::Snapshot backup = site.store.snapshot();
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  if (GENERATE(false, true)) backup = site.store.snapshot();
  site.store.advanceClock(10min);
  site.revoke();
  const Stamp until = *publisher.publish();
  const Client running = connect(site.gateway());

  site.store.restore(backup);
  if (GENERATE(false, true)) site.store.advanceClock(-9min);
  if (GENERATE(false, true)) publisher = site.publisher();
  for (int round = 0; round < 2; ++round) {
    site.revoke();
    CHECK(*publisher.publish() > until);
    CHECK(site.isPublished());
    CHECK(site.isCompleteIn(connect(site.withStore())));
    CHECK(eventually([&] { return site.isCompleteIn(running); }));
  }
}

TEST_CASE("a publisher rebuilds after a gap in the log or a long absence") {
  Site site;
  Publisher publisher = site.publisher();
  site.revoke();
  *publisher.publish();
  SECTION("a gap") {
    site.revoke();
    stack::Shell(site.store.address(0)).require({"DEL", "lanyard:v1:revocation:{journal}:log"});
  }
  SECTION("an absence") {
    site.revoke();
    site.store.advanceClock(20h);
    site.uids.clear();
    site.issued = *site.writer.now();
  }
  site.revoke();
  *publisher.publish();
  *publisher.publish();
  CHECK(publisher.stats().rebuilds == 2);
  CHECK(site.isPublished());
  CHECK(site.s3.keys().size() == 2);
}

TEST_CASE("a prefix serves one journal and one namespace") {
  Site site;
  const mock::Server other_store;
  Options other = site.withStore();
  if (GENERATE(false, true)) {
    other.key_namespace = "other";
  } else {
    other.nodes = {other_store.address(0)};
  }
  std::optional<Publisher> early;
  if (GENERATE(false, true)) early = *Publisher::connect(other);
  site.revoke();
  const Stamp until = *site.publisher().publish();

  CHECK(codeOf(Publisher::connect(other)) == ErrorCode::conflict);
  CHECK(codeOf(Client::connect(other)) == ErrorCode::conflict);
  CHECK(site.head().complete_until == until);
  if (!early) return;
  CHECK(codeOf(early->publish()) == ErrorCode::conflict);
  site.s3.removeObject(Site::head_key);
  CHECK(codeOf(early->publish()) == ErrorCode::conflict);
}

TEST_CASE("a publisher needs both ends, and fails once it is closed") {
  const Site site;
  CHECK(codeOf(Publisher::connect(site.gateway())) == ErrorCode::invalid_option);
  CHECK(codeOf(Publisher::connect(site.store.url())) == ErrorCode::invalid_option);
  Publisher publisher = site.publisher();
  publisher.start();
  CHECK(eventually([&] { return publisher.stats().rounds > 2; }));
  CHECK(publisher.stats().leading);
  publisher.close();
  CHECK(codeOf(publisher.publish()) == ErrorCode::closed);
}

TEST_CASE("windows roll over and expire for thirteen hours and more") {
  constexpr std::size_t per_step = 200;
  Site site;
  site.s3.setObject("chunks/notes.txt", "not a chunk");
  site.s3.setObject("chunks/20200101T0000Z.chunk", "a stray");
  Publisher publisher = site.publisher();
  *publisher.publish();
  const Client running = connect(site.gateway());
  std::map<std::string, Stamp> model;
  std::mt19937 random(13);

  // A token that is always in the window and never revoked must never be refused.
  std::atomic<int> refusals = 0;
  std::jthread reader([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(200us)) {
      if (!running.isRevoked("innocent", site.issued.time() + 24h).ok()) ++refusals;
    }
  });
  const auto agrees = [&](const Client& client, Stamp horizon) {
    return std::ranges::all_of(model, [&](const auto& cutoff) {
      const auto before = client.isRevoked(cutoff.first, cutoff.second);
      if (cutoff.second <= horizon) return !before.ok() || *before;
      const auto after = client.isRevoked(cutoff.first, cutoff.second.time() + 1us);
      return before.ok() && *before && after.ok() && !*after;
    });
  };

  for (int step = 0; step < 16 * 3; ++step) {
    CAPTURE(step);
    std::vector<Principal> batch;
    while (batch.size() < per_step) {
      batch.push_back(Principal::user(std::to_string(random() % 100'000)));
    }
    const Stamp stamp = *site.writer.revoke(batch);
    for (const Principal& principal : batch) model[principal.id()] = stamp;
    site.store.advanceClock(20min);
    const Stamp horizon = publisher.publish()->time() - revocation_window;
    REQUIRE(eventually([&] { return agrees(running, horizon); }));
    if (step % 4 == 3) REQUIRE(agrees(connect(site.withStore()), horizon));
    if (step % 4 == 1) REQUIRE(agrees(connect(site.gateway()), horizon));
    REQUIRE(site.head().chunks.size() <= 25);
    REQUIRE(site.s3.keys().size() <= 29);
  }

  CHECK(refusals == 0);
  CHECK(publisher.stats().rebuilds == 1);
  CHECK(codeOf(running.isRevoked("innocent", site.issued)) == ErrorCode::needs_verify);
  CHECK(eventually([&] { return running.stats().index_records < 41 * per_step; }));
  CHECK_FALSE(site.s3.object(site.chunkKey()).has_value());
  CHECK_FALSE(site.s3.object("chunks/20200101T0000Z.chunk").has_value());
  CHECK(site.s3.object("chunks/notes.txt").has_value());
}

TEST_CASE("a publisher may be destroyed by its own log sink") {
  Site site;
  const auto owner = std::make_shared<std::optional<Publisher>>();
  const auto started = std::make_shared<std::atomic<bool>>(false);
  Options options = site.withStore();
  options.log = [owner, started](LogLevel level, std::string_view) {
    if (level == LogLevel::warning && *started) owner->reset();
  };
  owner->emplace(*Publisher::connect(std::exchange(options, {})));
  (*owner)->start();
  *started = true;
  site.s3.inject({.times = mock::S3Fault::always, .status = 403, .code = "AccessDenied"});
  CHECK(eventually([&] { return owner.use_count() == 1; }));
}

TEST_CASE("a round that was held up is brought up to date before it becomes head") {
  Site site;
  Options options = site.withStore();
  options.timeout = stack::patience;
  Publisher publisher = *Publisher::connect(options);
  site.revoke();
  site.s3.inject({.method = "PUT", .containing = site.chunkKey(), .action = mock::S3Action::hold});
  auto round = std::async(std::launch::async, [&] { return publisher.publish(); });
  REQUIRE(eventually([&] { return site.s3.held() == 1; }));
  const Stamp meanwhile = site.revoke();
  CHECK(round.wait_for(5100ms) == std::future_status::timeout);
  site.s3.releaseHeld();
  CHECK(*round.get() > meanwhile);
  CHECK(site.isPublished());
}

#if LANYARD_WITH_ZOOKEEPER
TEST_CASE("a leader that cannot publish does not make the fleet stale") {
  Site site;
  const stack::ZooKeeperServer zookeeper;
  Options options = site.withStore();
  options.election = zookeeper.address().toString() + "/publishers";
  options.max_staleness = 1s;
  Relay journal_link(site.store.address(0));
  Options cut_off = options;
  cut_off.nodes = {journal_link.address()};
  cut_off.topology = Topology::fronts;
  Publisher leader = *Publisher::connect(cut_off);
  leader.start();
  REQUIRE(eventually([&] { return leader.stats().rounds > 0; }));
  journal_link.freeze();

  Publisher standby = *Publisher::connect(options);
  standby.start();
  const Stamp cutoff = site.revoke();
  CHECK(eventually([&] { return site.head().complete_until > cutoff; }));
  CHECK_FALSE(standby.stats().leading);
  CHECK(site.isPublished());
}
#endif

}  // namespace
}  // namespace lanyard::test
