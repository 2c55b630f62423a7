#include "stack/zookeeper_server.hpp"

#include <sstream>
#include <stdexcept>

#include "stack/socket.hpp"

namespace lanyard::stack {
namespace {

constexpr const char* jar = "/usr/share/java/zookeeper.jar";

}  // namespace

ZooKeeperServer::ZooKeeperServer() {
  if (!findProgram("java") || !std::filesystem::exists(jar)) {
    throw std::runtime_error(std::string("ZooKeeper needs java on PATH and ") + jar +
                             ": on Debian and Ubuntu, install the package zookeeper");
  }
  restart();
}

std::string ZooKeeperServer::url(std::string_view path) const {
  return "zk://" + address().toString() + std::string(path);
}

std::string ZooKeeperServer::ask(std::string_view command) const {
  // A server that is still starting can accept a connection and never answer it.
  const Socket socket = Socket::connect(address(), std::chrono::seconds(2));
  socket.send(command);
  std::string answer;
  for (auto more = socket.receive(); !more.empty(); more = socket.receive()) answer += more;
  return answer;
}

std::unique_ptr<Process> ZooKeeperServer::launch() const {
  std::ostringstream config;
  config << "tickTime=200\nmaxSessionTimeout=60000\nmaxClientCnxns=0\n"
         << "admin.enableServer=false\n4lw.commands.whitelist=*\n"
         << "dataDir=" << folder().file("data") << "\nclientPortAddress=" << address().host
         << "\nclientPort=" << address().port << '\n';
  // The JVM's options make it start quickly, and leave no file outside the folder.
  return std::make_unique<Process>(std::vector<std::string>{
      "java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp",
      jar, "org.apache.zookeeper.server.ZooKeeperServerMain",
      folder().write("zoo.cfg", config.str())});
}

bool ZooKeeperServer::ready() const {
  return ask("srvr").find("Mode:") != std::string::npos;
}

}  // namespace lanyard::stack
