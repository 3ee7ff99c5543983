// A function that can reach a suspension becomes a frame struct and a step function, which returns false to suspend.
//
// A frame holds the frame of the call that it awaits by value, or through a pointer around a recursion. Under the
// function's own name stands a plain C function: for a task, one that queues it; otherwise one that runs it to its
// end, for callers that cannot suspend.
#pragma once

#include <map>
#include <set>
#include <string>

#include "mir/mir.h"

namespace mic::emit {

class Unit;

struct Frame {
  struct Member {
    std::string type;  // As it stands before a name.
    std::string name;
  };
  // A member that holds a count or a cell while its flag is set. There are none unless tasks can be abandoned.
  struct Holder {
    std::string flag;
    std::string release;
    bool is_parameter;
  };
  std::vector<Member> parameters;
  std::vector<Member> variables;
  std::vector<Holder> holders;
  std::string result;                    // Its type as it stands before a name, or nothing.
  std::vector<mir::FunctionId> awaited;  // At each point of resumption.
};

class Frames {
 public:
  explicit Frames(Unit& unit);

  bool empty() const { return order_.empty(); }
  // Whether a task can be ended early: by a panic that is caught, or by closing the library.
  bool can_abandon() const;
  bool is_stepped(mir::FunctionId id) const { return id && position_[id] != 0; }
  // Whether the caller's frame holds the callee's, and so suspends with it.
  bool awaits(mir::FunctionId caller, mir::FunctionId callee) const;
  bool is_on_heap(mir::FunctionId caller, mir::FunctionId callee) const {
    return position_[callee] >= position_[caller];
  }
  // The name of the function's "Frame", "start", "step" and so on.
  const std::string& name(mir::FunctionId id, std::string_view part);
  // What `caller` calls to begin the callee.
  const std::string& entry_name(mir::FunctionId callee, mir::FunctionId caller);
  void add(mir::FunctionId id, Frame frame) { frames_[id] = std::move(frame); }
  // All but the step functions themselves.
  std::string definitions();

 private:
  std::string frame_struct(mir::FunctionId id);
  std::string starter(mir::FunctionId id);
  std::string abandoner(mir::FunctionId id);
  std::string task_kind(mir::FunctionId id);
  std::string plain_function(mir::FunctionId id);
  bool is_task(mir::FunctionId id) const;

  Unit& unit_;
  std::vector<mir::FunctionId> order_;
  SideTable<mir::FunctionId, uint32_t> position_;  // Counted from 1.
  std::map<mir::FunctionId, Frame> frames_;
  std::map<std::pair<mir::FunctionId, std::string_view>, std::string> names_;
  std::set<mir::FunctionId> called_plainly_;
};

}  // namespace mic::emit
