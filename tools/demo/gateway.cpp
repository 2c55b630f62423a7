#include "demo/gateway.hpp"

#include <optional>

#include "demo/narration.hpp"
#include "lanyard/client.hpp"
#include "stack/mariadb_server.hpp"
#include "stack/minio_server.hpp"
#include "stack/zookeeper_server.hpp"

namespace lanyard::demo {
namespace {

constexpr bool with_s3 = LANYARD_WITH_S3 != 0;
constexpr std::size_t earlier_revocations = 20'000;

class Pipeline {
 public:
  Pipeline() {
    if (with_s3 && stack::findProgram("minio")) minio_.emplace();
  }

  void tell() {
    say("\n6. For a large fleet the journal moves to MariaDB, and publishers copy it to ",
        minio_ ? "MinIO:" : "a folder, since MinIO is not available:", "\n   ", chunks());
    const Client writer = *Client::connect(database_.url() + "?feed=false");
    const Stamp logged_in_at = *writer.now();
    std::vector<Principal> users;
    while (users.size() < earlier_revocations) {
      users.push_back(Principal::user("user" + std::to_string(users.size())));
    }
    *writer.revoke(users);
    auto leader = startPublisher();
    awaitLog(leader, "won the election");
    auto standby = startPublisher();
    awaitLog(standby, "waits in line");
    say("   Two `lanyard publish` processes start, and ZooKeeper elects one.");

    const Client gateway = startGateway();
    const auto logOut = [&](const std::string& uid) {
      require(!*gateway.isRevoked(uid, logged_in_at), "the login is valid before the logout");
      const auto start = Clock::now();
      *writer.revoke(Principal::user(uid));
      await([&] { return *gateway.isRevoked(uid, logged_in_at); }, "the gateway learns of it");
      return inMillis(Clock::now() - start);
    };
    say("   Bob logs out. Within ", logOut("bob"), " the gateway answers: revoked.");

    say("\n8. The elected publisher is killed with SIGKILL.");
    leader.kill();
    say("   Carol logs out. The other takes over, and within ", logOut("carol"),
        " the gateway answers: revoked.");
  }

 private:
  [[nodiscard]] std::string chunks() const {
    return minio_ ? minio_->options().chunks : "file://" + folder_.path().string();
  }

  /// The intervals are shorter than the defaults, to keep the story short.
  [[nodiscard]] std::string settings() const {
    return "publish_interval=200ms&poll_interval=200ms&zookeeper_session=1s" +
           (minio_ ? "&s3_endpoint=" + minio_->endpoint() : "");
  }

  [[nodiscard]] stack::Process startPublisher() const {
    const std::string url = database_.url() + "?chunks=" + chunks() + '&' + settings();
    return stack::Process(
        {LANYARD_COMMAND, "publish", "--url", url, "--election",
         zookeeper_.address().toString() + "/publishers"},
        {.environment = minio_ ? minio_->environment() : std::vector<std::string>()});
  }

  static void awaitLog(stack::Process& process, const std::string& text) {
    process.waitUntilReady([&] { return process.errors().find(text) != std::string::npos; });
  }

  [[nodiscard]] Client startGateway() const {
    Options options = *Options::fromUrl(chunks() + '?' + settings());
    if (minio_) options.s3_credentials = stack::MinioServer::credentials;
    await([&] { return Client::connect(options).ok(); }, "the first chunks are published");

    const auto start = Clock::now();
    Client gateway = *Client::connect(options);
    const std::size_t loaded = gateway.stats().index_records;
    require(loaded == earlier_revocations, "the gateway has every revocation");
    say("\n7. A gateway that knows only the chunks loads ", loaded, " revocations in ",
        inMillis(Clock::now() - start), ".");
    return gateway;
  }

  stack::MariaDbServer database_;
  stack::ZooKeeperServer zookeeper_;
  std::optional<stack::MinioServer> minio_;
  stack::TempFolder folder_;
};

}  // namespace

void showGateway() {
  Pipeline().tell();
}

}  // namespace lanyard::demo
