#include "support/names.h"

#include "support/hash_map.h"

namespace mic {
namespace {

struct Interner {
  StableStore<NameId, std::string> texts;
  HashMap<std::string_view, NameId> ids;
};

Interner& interner() {
  static Interner instance;
  return instance;
}

}  // namespace

NameId intern(std::string_view text) {
  Interner& table = interner();
  if (const auto found = table.ids.find(text); found != table.ids.end()) return found->second;
  const NameId name = table.texts.add(std::string(text));
  table.ids.emplace(table.texts[name], name);
  return name;
}

std::string_view text_of(NameId name) { return name ? std::string_view(interner().texts[name]) : std::string_view(); }

}  // namespace mic
