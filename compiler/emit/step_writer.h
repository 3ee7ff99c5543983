// What sets a step function apart from a plain one: its frame, and the points where it suspends and resumes.
#pragma once

#include <unordered_map>

#include "emit/c_tree.h"
#include "emit/unit.h"

namespace mic::emit {

class StepWriter {
 public:
  using Variables = Callback<c::Variable*(mir::LocalId)>;

  // Call this once the parameters have their variables.
  StepWriter(Unit& unit, mir::FunctionId id, c::Tree& tree, Variables variable);

  // `start` is the statement's call. Gives the result.
  c::Expr* add_await(c::Block& block, const mir::Statement& statement, c::Expr* start);
  void finish_await(c::Block& block, const mir::Statement& statement);
  void add_suspension(c::Block& block, c::Expr* line);
  void add_return(c::Block& block, c::Expr* value);
  // These keep track of the counts that abandoning the task has to release.
  void before(c::Block& block, const mir::Statement& statement) const;
  void after(c::Block& block, const mir::Statement& statement, Callback<void(const mir::Statement&)> add) const;

  // After the body is written: the storage of an object that needs no heap goes where its variable does.
  void keep_rooms() const;
  // After the variables have been declared and named.
  void move_into_frame();
  std::string header() const;
  // Stands before the printed body.
  static std::string prologue(const std::string& body);
  size_t resume_points() const { return frame_.awaited.size(); }

 private:
  void find_kept_locals();
  bool needs_flag(mir::LocalId id) const;
  std::string release_of(mir::LocalId id) const;
  void keep(mir::LocalId local);
  void set(c::Block& block, c::Expr* place, std::string_view value) const;
  void set_flag(c::Block& block, mir::LocalId local, bool holds) const;
  // Gives its number.
  std::string new_resume_point(mir::FunctionId callee);
  std::string frame_of(mir::FunctionId callee) const;
  bool split_declarations(c::Block& block);

  Unit& unit_;
  mir::FunctionId id_;
  const mir::Function& function_;
  c::Tree& tree_;
  Frame frame_;
  std::vector<c::Variable*> parameters_;
  std::map<mir::LocalId, c::Variable*> kept_;
  std::map<mir::LocalId, c::Variable*> flags_;
  std::set<mir::LocalId> spare_cells_;
  std::unordered_map<const mir::Statement*, std::vector<mir::LocalId>> given_up_;
};

}  // namespace mic::emit
