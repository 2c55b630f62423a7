#include "lanyard/options.hpp"

#include <iostream>
#include <random>
#include <string>

#include "options/chunks_url.hpp"
#include "options/duration.hpp"
#include "options/journal_url.hpp"
#include "options/table.hpp"
#include "options/validate.hpp"
#include "stack/files.hpp"
#include "support/catch.hpp"

namespace lanyard {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::contains;
using Pair = std::pair<std::string, std::string>;

/// The options that differ from their defaults, in the table's order.
std::string summary(const Result<Options>& parsed) {
  if (!parsed.ok()) return "refused: " + parsed.error().message;
  std::string text;
  for (const auto& option : options::table()) {
    const std::string value = option.field.format(*parsed);
    if (value == option.field.format(Options{})) continue;
    text.append(text.empty() ? "" : " ").append(option.name).append("=").append(value);
  }
  return text;
}

/// Why parsing or validation refuses the options.
std::string refusal(const Result<Options>& parsed) {
  const Result<void> valid = parsed.ok() ? validate(*parsed) : parsed.error();
  REQUIRE_FALSE(valid.ok());
  CHECK(valid.error().code == ErrorCode::invalid_option);
  return valid.error().message;
}

void checkRefusal(const Result<Options>& parsed, const std::string& cause) {
  const std::string message = refusal(parsed);
  CAPTURE(message, cause);
  CHECK(contains(message, cause));
  CHECK_FALSE(contains(message, "hunter2"));
}

TEST_CASE("a duration is a number and a unit") {
  CHECK(parseDuration("250ms") == 250ms);
  CHECK(parseDuration("1.1s") == 1100ms);
  CHECK(parseDuration(" 2 M ") == 2min);
  CHECK(parseDuration(".5h") == 30min);
  CHECK(parseDuration("30d") == 720h);
  for (const char* text : {"", "5", "0", "s", ".s", "-1s", "1.2.3s", "0.5ms", "1e3s", "5x", "1,5s",
                           "1h30m", "9999999999999999d", "99999999999999999999ms"}) {
    CAPTURE(text);
    CHECK_FALSE(parseDuration(text));
  }
  for (const char* text : {"0s", "1ms", "1500ms", "90s", "2m", "36h", "30d"}) {
    CHECK(formatDuration(parseDuration(text).value()) == text);
  }
}

TEST_CASE("URLs work as people type them") {
  const std::vector<Pair> cases{
      {"redis://db:7000", "nodes=db:7000"},
      {"\xEF\xBB\xBF  REDIS://DB/ \r\n", "nodes=db:6379"},
      {"valkey://a, b:1,%20[::1]:2,[::2],/0", "nodes=a:6379,b:1,[::1]:2,[::2]:6379"},
      {"rediss://db/3/", "nodes=db:6379 database=3 tls=true"},
      {"valkeys://db?tls=true&tls_verify=No", "nodes=db:6379 tls=true tls_verify=false"},
      {"redis://:pw@db", "nodes=db:6379 password=pw"},
      {"redis://app:p@s:s/+#=@db", "nodes=db:6379 user=app password=p@s:s/+#="},
      {"redis://a%40b:%3f%2F%25%00@db", "nodes=db:6379 user=a@b password=?/%\0"s},
      {"redis://:100%@db", "nodes=db:6379 password=100%"},
      {"redis://db?password=a+b@c=&feed=0", "nodes=db:6379 password=a+b@c= feed=false"},
      {"redis://db/?Max-Staleness=1.5s&&TOPOLOGY=Fronts&",
       "nodes=db:6379 topology=fronts max_staleness=1500ms"},
      {"zk://z1, z2:2182/a/b/?namespace=shop", "zookeeper=z1, z2:2182/a/b/ namespace=shop"},
      {"redis://:pw@?zookeeper=z/a", "zookeeper=z/a password=pw"},
      {"S3://b/p?s3_endpoint=http://h:9000/&poll_interval=1h",
       "chunks=s3://b/p s3_endpoint=http://h:9000/ poll_interval=1h"},
      {"file:///var/my%20chunks?follow=chunks", "follow=chunks chunks=file:///var/my%20chunks"},
      {"mariadb://u:p@db/app?chunks=s3://b&election=z1,z2/e",
       "journal=mariadb://u:p@db/app chunks=s3://b election=z1,z2/e"},
      {"redis://h?journal=mysql://u:p@db/app&chunks=s3://b/p",
       "nodes=h:6379 journal=mysql://u:p@db/app chunks=s3://b/p"},
      {"redis://h?journal=mysql%3A%2F%2Fu%3Ap%40db%2Fapp&chunks=s3%3A//b/p",
       "nodes=h:6379 journal=mysql://u:p@db/app chunks=s3://b/p"},
  };
  for (const auto& [url, expected] : cases) {
    const auto parsed = Options::fromUrl(url);
    REQUIRE(summary(parsed) == expected);
    CHECK(validate(*parsed).ok());
  }
}

TEST_CASE("a bad URL is refused with its cause and without its password") {
  const std::vector<Pair> cases{
      {" ", "no default address"},
      {"redis://", "no default address"},
      {"db:6379", "must start with redis://"},
      {":hunter2@db", "must start with redis://"},
      {"hunter2@redis://db", "must start with redis://"},
      {"reids://:hunter2@db", R"(not "reids"; did you mean "redis"?)"},
      {"zookeeper://z/a", R"(did you mean "zk"?)"},
      {"redis://:hunter2", "nodes must be"},
      {"redis://app:hunter2", "nodes must be"},
      {"redis://:hunter2@db:70000", "65535"},
      {"redis://::1", "[IPv6]:port"},
      {"redis://hunter2@db", ":password@"},
      {"redis://:x?hunter2@db", "%3F"},
      {"redis://:hunter2@db/zero", "database number"},
      {"redis://db/0&password=hunter2", "options follow a ?"},
      {"redis://db?timout=1s", R"(unknown option "timout"; did you mean "timeout"?)"},
      {"redis://db?pasword=hunter2", R"(did you mean "password"?)"},
      {"redis://db?password:hunter2", R"(did you mean "password"?)"},
      {"redis://db?password=x&hunter2", "%26"},
      {"redis://db?password=x&hunter2=", "%26"},
      {"redis://db?password=x&hunter2tls=", "%26"},
      {"redis://db?password=hunter2&timout=1s", R"(did you mean "timeout"?)"},
      {"redis://db?timeout=1s?password=hunter2", "option timeout"},
      {"redis://db?password_file=/none;password=hunter2", "No such file"},
      {"redis://db?topology=front", R"(did you mean "fronts"?)"},
      {"redis://db?feed", "needs an ="},
      {"redis://db?feed=maybe", "true or false"},
      {"redis://db?timeout=5", "a number and a unit"},
      {"redis://db?timeout=9ms", "from 10ms"},
      {"redis://db?max_staleness=499ms", "from 500ms"},
      {"redis://db?copies=16", "0 to 15"},
      {"redis://db?copies=-1", "0 to 15"},
      {"redis://db?namespace=", "1 to 64"},
      {"redis://db?namespace=a{b}", "1 to 64"},
      {"redis://db?namespace=" + std::string(65, 'n'), "1 to 64"},
      {"redis://:hunter2@db?password=other", "password is given twice"},
      {"rediss://db?tls=false", "tls is given twice"},
      {"redis://db?tls_ca_file=ca.pem", "TLS is off"},
      {"redis://db?tls_verify=false", "TLS is off"},
      {"rediss://db?tls_cert_file=c.pem", "together"},
      {"rediss://db?tls_key_file=k.pem", "together"},
      {"zk://z:2181", "/path"},
      {"zk://z:2181/a/../b", "/path"},
      {"zk://z/a&password=hunter2", "/path"},
      {"zk://app:hunter2@z/a", "zookeeper_auth"},
      {"zk://z/a?zookeeper_auth=hunter2", "user:password"},
      {"redis://" + std::string(2U << 20U, 'h'), "1 MiB"},
  };
  for (const auto& [url, cause] : cases) checkRefusal(Options::fromUrl(url), cause);
}

TEST_CASE("a journal's password is decoded once, however its URL is given") {
  for (const char* url : {"mysqls://a%40b:%2541%26@/:@DB/my%20app/",
                          "redis://h?journal=mysqls://a%40b:%2541%26@/:@db:3306/my%20app&feed=0",
                          "redis://h?journal=mariadbs%3A%2F%2Fa%2540b%3A%252541%2526%40%2F%3A%40db"
                          "%2Fmy%2520app"}) {
    CAPTURE(url);
    const JournalUrl journal = *parseJournalUrl(Options::fromUrl(url)->journal);
    CHECK(journal.address.toString() == "db:3306");
    CHECK(journal.user == "a@b");
    CHECK(journal.password == "%41&@/:");
    CHECK(journal.database == "my app");
    CHECK(journal.tls);
  }
  CHECK_FALSE(parseJournalUrl("mysql://u@[::1]:1/app")->tls);
}

TEST_CASE("a chunks URL gives a bucket and a prefix, or a folder") {
  const std::vector<Pair> cases{{"s3://b", "b "},
                                {" S3://My-Bucket//Env=prod/a%20b/ ", "my-bucket Env=prod/a b/"},
                                {"file:///var/a b/", " /var/a b/"},
                                {"FILE://localhost/var", " /var/"}};
  for (const auto& [url, expected] : cases) {
    const ChunksUrl chunks = *parseChunksUrl(url);
    CHECK(chunks.bucket + ' ' + chunks.path == expected);
  }
}

TEST_CASE("a bad journal or place for chunks is refused with its cause") {
  const std::vector<Pair> cases{
      {"mysql://u:hunter2@db", "names no database"},
      {"mysql://u:hunter2", "no user"},
      {"mysql://u:hunter2@a,b/app", "one host"},
      {"mysql://u:hunter2%00@db/app", "zero byte"},
      {"mysql://u:hunter2@db/app?tls=true", "mysqls://"},
      {"mysql://u:hunter2@db/app?journal_ca_file=ca.pem", "mysqls://"},
      {"mysql://u:hunter2@db/app?journal=mysql://u@other/app", "journal is given twice"},
      {"mysql://u:hunter2@db/app?follow=chunks", "chunks is not set"},
      {"redis://h?journal=postgres://u:hunter2@db/app", "must start with mysql://"},
      {"redis://h?journal=mysql://u:hunter2@db/app?ssl=1", "nothing may follow"},
      {"redis://h?chunks=/var/chunks", "must start with s3:// or file:///"},
      {"redis://h?chunks=s3://b/p?s3_endpoint=http://h", "the one ?"},
      {"s3://b/p&s3_endpoint=http://h", "the one ?"},
      {"s3://", "1 to 63"},
      {"s3://key:hunter2@b/p", "credentials in the environment"},
      {"s3://minio:9000/b", "s3_endpoint"},
      {"s3://b/../other", "between slashes"},
      {"s3://b/a%0Ab", "control character"},
      {"s3://b/" + std::string(1000, 'p'), "900 bytes"},
      {"s3://b?s3_endpoint=minio:9000", "must start with https://"},
      {"s3://b?s3_endpoint=https://key:hunter2@h", "no credentials"},
      {"s3://b?s3_region=eu.example.org", "option s3_region"},
      {"s3://b?follow=journal", "neither a journal nor a store"},
      {"s3://b?election=z:2181", "/path"},
      {"file://var/chunks", "three slashes"},
      {"file:///", "no folder"},
  };
  for (const auto& [url, cause] : cases) checkRefusal(Options::fromUrl(url), cause);
}

TEST_CASE("no message repeats any part of a password, whatever it holds") {
  std::mt19937 random(7);
  const std::string punctuation = ":/?#@&=%,;[] +";
  const auto mark = [&] { return punctuation[random() % punctuation.size()]; };
  for (int round = 0; round < 3000; ++round) {
    const std::string password = "hunter2"s + mark() + "hunter2" + mark() + "hunter2";
    for (const auto& url : {"redis://app:" + password + "@db?timout=1s",
                            "mysql://app:" + password + "@db/app?timout=1s",
                            "redis://db?journal=mysql://app:" + password + "@db/app&timout=1s",
                            "redis://db?password=" + password + "&timout=1s"}) {
      CAPTURE(url);
      REQUIRE_FALSE(contains(refusal(Options::fromUrl(url)), "hunter2"));
    }
  }
}

TEST_CASE("JSON gives the same options, after its url") {
  CHECK(summary(Options::fromJson("\xEF\xBB\xBF{\r\n"
                                  R"("Timeout": "2s", "copies": 3, "feed": false,)"
                                  R"("url": "redis://:pw@db?timeout=1s&namespace=a")"
                                  "\r\n}\r\n")) ==
        "nodes=db:6379 password=pw namespace=a copies=3 timeout=2s feed=false");
  CHECK(summary(Options::fromJson(R"({"nodes": ["a", "b:1"], "password": " %41 "})")) ==
        "nodes=a:6379,b:1 password= %41 ");
  CHECK(summary(Options::fromJson(R"({"nodes": "a, b:1"})")) == "nodes=a:6379,b:1");
  CHECK(summary(Options::fromJson("// staging\n{\"copies\": 3.0}")) == "copies=3");
}

TEST_CASE("bad JSON is refused with its cause and without its password") {
  const std::vector<Pair> cases{
      {"", "line 1, column 1"},
      {"{\n \"password\": \"hunter2\n}", "line 2, column 22"},
      {"{}", "no default address"},
      {R"("hunter2")", "one JSON object"},
      {std::string(500'000, '['), "one JSON object"},
      {R"({"nodes": [[]]})", "array of strings"},
      {R"({"tls": {"verify": true}})", R"("tls" has nested values)"},
      {R"({"timeout": "1s", "TIMEOUT": "1s"})", "twice"},
      {R"({"url": "redis://a", "url": "redis://b"})", "twice"},
      {R"({"url": 1})", "url must be a JSON string"},
      {R"({"uri": "redis://:hunter2@db"})", R"(did you mean "url"?)"},
      {R"({"durabilty": "disk"})", R"(did you mean "durability"?)"},
      {R"({"timeout": 5})", "JSON string; found number"},
      {R"({"copies": "3"})", "JSON number; found string"},
      {R"({"copies": 2.5})", "whole number"},
      {R"({"copies": 1e999})", "too large"},
      {R"({"feed": "false"})", "JSON boolean"},
      {R"({"password": ["hunter2"]})", "found array"},
      {R"({"password": null})", "found null"},
      {std::string(2U << 20U, ' '), "1 MiB"},
  };
  for (const auto& [json, cause] : cases) checkRefusal(Options::fromJson(json), cause);
}

TEST_CASE("a password file holds one line") {
  const stack::TempFolder folder;
  const auto url = [&](const std::string& content) {
    return "redis://db?password_file=" + folder.write("password", content);
  };
  for (const char* content : {"p w", "p w\n", "\xEF\xBB\xBFp w\r\n", "\np w \n \n"}) {
    CHECK(Options::fromUrl(url(content))->password == "p w");
  }
  checkRefusal(Options::fromUrl(url("\n")), "empty");
  checkRefusal(Options::fromUrl(url("hunter2\nhunter2\n")), "several lines");
  checkRefusal(Options::fromUrl(url("\xFF\xFEp\0w\0"s)), "UTF-8");
  checkRefusal(Options::fromUrl(url(std::string(2U << 20U, 'x'))), "more than");
  checkRefusal(Options::fromUrl(url("x") + "&password=hunter2"), "not both");
  checkRefusal(Options::fromUrl("redis://db?password_file=" + folder.path().string()), "directory");
}

TEST_CASE("options that are set in code are validated too") {
  struct Nobody : Membership {
    std::unique_ptr<Watch> watch(Listener /*listener*/) override { return nullptr; }
  };
  Options options;
  options.membership = std::make_shared<Nobody>();
  REQUIRE(validate(options).ok());
  const auto with = [&](auto member, auto value) {
    Options changed = options;
    changed.*member = value;
    return changed;
  };
  checkRefusal(with(&Options::zookeeper, "z/a"), "not both");
  checkRefusal(with(&Options::nodes, std::vector<Address>{{"db", 0}}), "option nodes");
  checkRefusal(with(&Options::journal, "mysql://u:hunter2@db"), "option journal");
  checkRefusal(with(&Options::timeout, -1s), R"(not "-1s")");
  checkRefusal(with(&Options::failure_limit, 0U), "option failure_limit");
  checkRefusal(with(&Options::topology, Topology{9}), "detect or fronts");
}

TEST_CASE("docs/options.md has the table of options") {
  const std::string table = options::referenceTable();
  const std::string page = stack::readFile(LANYARD_SOURCE_DIR "/docs/options.md");
  const bool current = contains(page, "\n\n" + table + "\n");
  if (!current) std::cout << table;  // To be pasted; Catch2 would wrap its lines.
  CHECK(current);
}

}  // namespace
}  // namespace lanyard
