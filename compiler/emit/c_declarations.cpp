#include <algorithm>
#include <unordered_map>
#include <utility>

#include "emit/c_tree.h"

namespace mic::emit::c {
namespace {

using Form = Stmt::Kind;

class Declarer {
 public:
  explicit Declarer(Tree& tree) : tree_(tree), homes_(tree.variables.size()) {}

  void run() {
    walk(tree_.body);
    Block unused_parameters;
    for (Variable& variable : tree_.variables) {
      const Home home = homes_[variable.number];
      if (variable.is_parameter && variable.reads == 0) unused_parameters.push_back(discard(tree_.use(&variable)));
      if (!variable.is_parameter && home.scope != nullptr) declare(variable, home);
    }
    for (const Scope& scope : scopes_) {
      if (scope.block != nullptr && !additions_.empty()) insert_additions(*scope.block);
    }
    tree_.body.insert(tree_.body.begin(), unused_parameters.begin(), unused_parameters.end());
  }

 private:
  struct Scope {
    Block* block;  // Null for the header of a `for`.
    Scope* parent;
    Stmt* owner;  // The statement of the parent that holds it.
    bool is_open = true;
  };
  struct Home {
    Scope* scope = nullptr;
    Stmt* first = nullptr;
  };
  struct Additions {
    Block before;
    Block after;
  };

  void open(Block* block) { scope_ = &scopes_.emplace_back(Scope{block, scope_, current_}); }

  void close() {
    scope_->is_open = false;
    current_ = scope_->owner;
    scope_ = scope_->parent;
  }

  void walk(Block& block) {
    open(&block);
    for (Stmt* statement : block) {
      current_ = statement;
      const bool has_header = statement->init != nullptr;
      if (has_header) {
        open(nullptr);
        current_ = statement->init;
        mention(statement->init->expr);
      }
      if (statement->expr != nullptr) mention(statement->expr);
      for (const Stmt* step : statement->step) mention(step->expr);
      if (!statement->body.empty()) walk(statement->body);
      if (!statement->otherwise.empty()) walk(statement->otherwise);
      for (Arm& arm : statement->arms) walk(arm.body);
      if (has_header) close();
    }
    close();
  }

  void mention(const Expr* expr) {
    for (const Variable* variable = expr->variable; variable != nullptr; variable = variable->lender) {
      Home& home = homes_[variable->number];
      // A lender that was folded away is no longer there to keep.
      if (home.scope == nullptr && variable != expr->variable) continue;
      if (home.scope == nullptr) home = {scope_, current_};
      while (!home.scope->is_open) home = {home.scope->parent, home.scope->owner};
    }
    for (const Expr* operand : expr->operands) mention(operand);
  }

  void declare(Variable& variable, Home home) {
    const bool is_initialised = assigned_variable(*home.first) == &variable;
    if (home.scope->block == nullptr && !is_initialised) home = {home.scope->parent, home.scope->owner};
    if (is_initialised) {
      home.first->declares = &variable;
    } else {
      additions_[home.first].before.push_back(
          tree_.stmt({.kind = Form::kDeclare, .declares = &variable, .span = home.first->span}));
    }
    if (variable.reads > 0) return;
    Additions& additions = additions_[home.first];
    Expr* const name = tree_.use(&variable);
    // Even a cast to void reads it, which is undefined before it has a value.
    (is_initialised ? additions.after : additions.before)
        .push_back(discard(is_initialised ? name : tree_.address(name, false)));
  }

  Stmt* discard(Expr* value) { return tree_.stmt({.expr = tree_.cast("void", value)}); }

  void insert_additions(Block& block) {
    if (std::ranges::none_of(block, [&](const Stmt* one) { return additions_.contains(one); })) return;
    for (Stmt* statement : std::exchange(block, {})) {
      const Additions& additions = additions_[statement];
      block.insert(block.end(), additions.before.begin(), additions.before.end());
      block.push_back(statement);
      block.insert(block.end(), additions.after.begin(), additions.after.end());
    }
  }

  Tree& tree_;
  Chunks<Scope> scopes_;
  Scope* scope_ = nullptr;
  Stmt* current_ = nullptr;
  std::vector<Home> homes_;
  std::unordered_map<const Stmt*, Additions> additions_;
};

// No variable hides another, but blocks side by side may use the same name.
class Namer {
 public:
  explicit Namer(const NameScope& file_scope) : file_scope_(file_scope) {}

  void run(Tree& tree) {
    for (const Variable& variable : tree.variables) {
      if (!variable.is_temporary) use_of(variable.name).is_users = true;
    }
    for (Variable& variable : tree.variables) {
      if (variable.is_parameter) name(variable);
    }
    walk(tree.body);
  }

 private:
  struct Use {
    std::string name;
    bool is_users = false;
    bool is_taken = false;
    int in_sight = 0;  // Variables whose names were made from this one.
  };

  Use& use_of(std::string_view name) {
    if (const auto found = uses_by_name_.find(name); found != uses_by_name_.end()) return *found->second;
    Use& use = uses_.emplace_back();
    uses_by_name_.emplace(use.name.append(name), &use);
    return use;
  }

  void walk(const Block& block) {
    const size_t outer = visible_.size();
    for (Stmt* statement : block) {
      if (statement->declares != nullptr) name(*statement->declares);
      if (statement->kind < Form::kIf) continue;
      const size_t before_header = visible_.size();
      if (statement->init != nullptr && statement->init->declares != nullptr) name(*statement->init->declares);
      walk(statement->body);
      walk(statement->otherwise);
      for (const Arm& arm : statement->arms) walk(arm.body);
      forget_after(before_header);
    }
    forget_after(outer);
  }

  void name(Variable& variable) {
    const bool is_anonymous = variable.name.empty() || variable.name == std::string_view("_");
    Use& base = is_anonymous ? use_of("t") : use_of(safe_identifier(variable.name));
    const auto is_taken = [&](const Use& use) {
      const bool is_another_s = use.is_users && (variable.is_temporary || use.name != variable.name);
      return is_another_s || use.is_taken || file_scope_.has(use.name);
    };
    Use* chosen = &base;
    // Starting from the count in sight keeps a long function linear.
    for (int number = ++base.in_sight; (is_anonymous && chosen == &base) || is_taken(*chosen); number++) {
      chosen = &use_of(base.name + (is_anonymous || base.name.ends_with('_') ? "" : "_") +
                       std::to_string(std::max(number, is_anonymous ? 1 : 2)));
    }
    chosen->is_taken = true;
    if (variable.name != chosen->name) variable.name = chosen->name;
    visible_.push_back({&base, chosen});
  }

  void forget_after(size_t count) {
    for (; visible_.size() > count; visible_.pop_back()) {
      visible_.back().base->in_sight--;
      visible_.back().chosen->is_taken = false;
    }
  }

  struct Visible {
    Use* base;
    Use* chosen;
  };

  const NameScope& file_scope_;
  Chunks<Use> uses_;
  HashMap<std::string_view, Use*> uses_by_name_{16};
  SmallVector<Visible, 16> visible_;
};

}  // namespace

void declare_variables(Tree& tree, const NameScope& file_scope) {
  tree.span = {};
  Declarer(tree).run();
  Namer(file_scope).run(tree);
}

}  // namespace mic::emit::c
