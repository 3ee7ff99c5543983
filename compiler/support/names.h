// Interned text. Equal texts have equal ids, and the text lives as long as the process.
#pragma once

#include <string_view>

#include "support/ids.h"

namespace mic {

using NameId = Id<struct NameTag>;

NameId intern(std::string_view text);
// Empty for the id that names nothing.
std::string_view text_of(NameId name);

}  // namespace mic
