#pragma once

// Everything but asio.hpp, which needs Boost.

#include "lanyard/client.hpp"
#include "lanyard/limits.hpp"
#include "lanyard/publisher.hpp"
