// How many bits `int` has. Like the names, this is shared by all that one process compiles.
#pragma once

namespace mic::check {

void set_int_width(int bits);

}  // namespace mic::check
