#include "store/sorted_set.hpp"

#include <boost/multi_index/composite_key.hpp>
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

namespace lanyard::mock {
namespace {

namespace indexes = boost::multi_index;
using Member = SortedSet::Member;
using Name = indexes::member<Member, std::string, &Member::name>;
using Score = indexes::member<Member, double, &Member::score>;
using ByRank = indexes::ranked_unique<indexes::composite_key<Member, Score, Name>>;
using ByName = indexes::hashed_unique<Name, std::hash<std::string_view>, std::equal_to<>>;

}  // namespace

struct SortedSet::Members
    : boost::multi_index_container<Member, indexes::indexed_by<ByRank, ByName>> {
  auto& byName() { return get<1>(); }
};

SortedSet::SortedSet() : members_(std::make_unique<Members>()) {}
SortedSet::SortedSet(const SortedSet& other)
    : members_(std::make_unique<Members>(*other.members_)) {}
SortedSet::~SortedSet() = default;

std::size_t SortedSet::size() const {
  return members_->size();
}

std::optional<double> SortedSet::score(std::string_view name) const {
  const auto found = members_->byName().find(name);
  if (found == members_->byName().end()) return std::nullopt;
  return found->score;
}

const Member& SortedSet::at(std::size_t rank) const {
  return *members_->nth(rank);
}

std::size_t SortedSet::countBelow(double score, bool or_equal) const {
  const auto bound = std::make_tuple(score);
  return or_equal ? members_->upper_bound_rank(bound) : members_->lower_bound_rank(bound);
}

void SortedSet::set(std::string_view name, double score) {
  erase(name);
  members_->insert({std::string(name), score});
}

bool SortedSet::erase(std::string_view name) {
  const auto found = members_->byName().find(name);
  if (found == members_->byName().end()) return false;
  members_->byName().erase(found);
  return true;
}

void SortedSet::eraseRanks(std::size_t first, std::size_t last) {
  members_->erase(members_->nth(first), members_->nth(last));
}

}  // namespace lanyard::mock
